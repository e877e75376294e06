import { sha256 } from "../../base/digest.ts";
import type { Seat } from "../../events/team-events.ts";
import type { Limits } from "../../events/values.ts";
import { memberIn } from "../../reducers/lookup.ts";
import { definitionText } from "../../reducers/prompt.ts";
import type { State } from "../../reducers/state.ts";
import { TEAM_TOOLS } from "../decide/commands/table.ts";
import { type Prompt, promptOf, type Staff } from "../decide/staff.ts";
import { type ModelPort, modelName } from "../models/port.ts";
import { describeTool } from "../tools/checked-tool.ts";
import type { Blueprint, MemberBlueprint } from "./blueprint.ts";
import { teamContext } from "./team-context.ts";

/** An agent that is ready to fill its seat. */
export interface Worker extends MemberBlueprint {
  readonly port: ModelPort;
}

const DESCRIBED_TEAM_TOOLS = TEAM_TOOLS.map((tool) => ({
  allows: tool.allows,
  schema: describeTool(tool),
}));

/** The agents of one definition, with their models connected. */
export class Crew implements Staff {
  readonly lead: string;
  readonly seats: readonly Seat[];
  readonly limits: Limits;
  readonly isTeam: boolean;
  readonly #workers: ReadonlyMap<string, Worker>;
  readonly #prompts = new Map<string, { readonly roster: string; readonly prompt: Prompt }>();

  constructor(
    { limits, isTeam }: Pick<Blueprint, "limits" | "isTeam">,
    workers: readonly Worker[],
  ) {
    this.seats = workers.map((worker) => worker.seat);
    this.lead = this.seats[0]?.name ?? "";
    this.limits = limits;
    this.isTeam = isTeam;
    this.#workers = new Map(workers.map((worker) => [worker.seat.name, worker]));
  }

  /** The same team, with each agent changed. */
  map(change: (worker: Worker) => Worker): Crew {
    return new Crew(this, [...this.#workers.values()].map(change));
  }

  has(member: string): boolean {
    return this.#workers.has(member);
  }

  worker(member: string): Worker {
    const worker = this.#workers.get(member);
    if (worker === undefined) throw new Error(`no agent fills the seat of ${member}`);
    return worker;
  }

  maxSteps(member: string): number {
    return this.worker(member).maxSteps;
  }

  hasTool(member: string, tool: string): boolean {
    return this.worker(member).tools.has(tool);
  }

  promptFor(state: State, member: string): Prompt {
    const roster = state.team.rosterDigest;
    const kept = this.#prompts.get(member);
    if (kept?.roster === roster) return kept.prompt;
    const prompt = this.#define(state, member);
    this.#prompts.set(member, { roster, prompt });
    return prompt;
  }

  #define(state: State, member: string): Prompt {
    const { port, instructions, tools: ownTools, model } = this.worker(member);
    const context = this.isTeam ? teamContext(state, member) : "";
    const system = [instructions, context].filter(Boolean).join("\n\n");
    const { role } = memberIn(state, member);
    // A model is offered only what its role may use. The command checks again when it is called.
    const offered = [
      ...ownTools.values(),
      ...DESCRIBED_TEAM_TOOLS.filter((tool) => this.isTeam && tool.allows.includes(role)),
    ];
    const content = {
      model: modelName(port),
      system,
      tools: offered.map((tool) => tool.schema),
      ...(model.facts.price && { price: model.facts.price }),
    };
    const text = definitionText(content);
    return promptOf({ member, ...content, digest: sha256(text) }, text);
  }
}
