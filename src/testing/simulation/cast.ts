import { parseOptions } from "../../base/options.ts";
import { refuse } from "../../base/result.ts";
import { quote } from "../../base/text.ts";
import { assemble, connect, requireCrew } from "../../engine/definition/assemble.ts";
import type { Crew } from "../../engine/definition/crew.ts";
import type { Principal } from "../../events/values.ts";
import { type CheckedScenario, madeOptions, madeTeam, type Sim } from "./options.ts";

export interface Cast {
  readonly crew: Crew;
  readonly deps?: unknown;
  readonly principal?: Principal | undefined;
}

/** Makes a scenario's team and options afresh. A model string is refused: it would call a provider. */
export async function castFor({ team, options, model }: CheckedScenario, sim: Sim): Promise<Cast> {
  const lead = parseOptions("team()", madeTeam, team(sim));
  const assembly = assemble(lead["~config"], async (member) => {
    const { source } = model ?? member.model;
    if (typeof source !== "string") return connect({ ...member, model: model ?? member.model });
    return refuse(
      "invalid_config",
      `a simulation would call ${quote(source)} for real. Give it \`model: randomModel()\`, or script each agent.`,
    );
  });
  return {
    crew: await requireCrew(assembly),
    ...parseOptions("options()", madeOptions, options?.(sim) ?? {}),
  };
}
