/** From a definition to a crew that can run, or to every reason why it cannot. */
import { ConfigError } from "../../base/errors.ts";
import { type Failure, ok, type Result } from "../../base/result.ts";
import { quote } from "../../base/text.ts";
import type { ModelPort } from "../models/port.ts";
import { environment, loadPreset, presetSettings } from "../models/presets.ts";
import { sdkPort } from "../models/sdk-port.ts";
import { drawBlueprint, type MemberBlueprint } from "./blueprint.ts";
import { Crew, type Worker } from "./crew.ts";

/** The first failure, with all of them in `problems`. */
export interface CheckFailure extends Failure {
  readonly problems: readonly Failure[];
}

export type Assembly = Promise<Result<Crew, CheckFailure>>;

const LANES_VARIABLE = "TEAMLOG_MAX_PARALLEL_PER_AGENT";

export async function connect({
  model: { source, facts },
}: MemberBlueprint): Promise<Result<ModelPort>> {
  if (typeof source !== "string")
    return ok("~port" in source ? source["~port"] : sdkPort(source, facts));
  const loaded = await loadPreset(source);
  return loaded.ok ? ok(sdkPort(loaded.value, facts)) : loaded;
}

function capabilityProblems({ seat, tools, model }: MemberBlueprint, isTeam: boolean): Failure[] {
  const subject = `Agent ${quote(seat.name)}`;
  const { capabilities } = model.facts;
  const problems: Failure[] = [];
  if (!capabilities.tools && (isTeam || tools.size > 0)) {
    const message = `${subject} needs ${isTeam ? "the team tools" : "its tools"}, and its model is declared without tools. Choose another model.`;
    problems.push({ code: "capability_missing", message });
  }
  if (!capabilities.abort) {
    const message = `${subject} has a model that cannot be aborted, so it could not be stopped when the lease is lost. Choose another model.`;
    problems.push({ code: "transport_fence_unsupported", message });
  }
  return problems;
}

/** `connectMember` lets tests put something else in place of each model. */
export async function assemble(config: unknown, connectMember = connect): Assembly {
  const lanes = environment(LANES_VARIABLE) ?? "4";
  const blueprint = drawBlueprint(config, Number(lanes));
  const problems = [...blueprint.problems];
  if (!/^[1-9]\d{0,8}$/.test(lanes)) {
    problems.push({
      code: "invalid_config",
      message: `${LANES_VARIABLE} is ${quote(lanes)}. Set it to a whole number above 0.`,
    });
  }

  const workers: Worker[] = [];
  for (const member of blueprint.members) {
    const port = await connectMember(member);
    if (port.ok) workers.push({ ...member, port: port.value });
    else
      problems.push({
        ...port.error,
        message: `Agent ${quote(member.seat.name)}: ${port.error.message}`,
      });
    problems.push(...capabilityProblems(member, blueprint.isTeam));
  }
  const [first] = problems;
  return first ? { ok: false, error: { ...first, problems } } : ok(new Crew(blueprint, workers));
}

export async function requireCrew(assembly: Assembly): Promise<Crew> {
  const crew = await assembly;
  if (!crew.ok) throw new ConfigError(crew.error, crew.error.problems);
  return crew.value;
}

/** Gives the crew of a definition. It is assembled again only when the environment has changed. */
export function assembler(config: unknown): () => Assembly {
  let kept: { readonly settings: string; readonly assembly: Assembly } | undefined;
  return () => {
    const settings = JSON.stringify([environment(LANES_VARIABLE), presetSettings()]);
    if (kept?.settings !== settings) kept = { settings, assembly: assemble(config) };
    return kept.assembly;
  };
}
