import { storable } from "../../engine/decide/payload.ts";
import type { Crew } from "../../engine/definition/crew.ts";
import { MALFORMED_INPUT } from "../../engine/turn/reply.ts";
import { validateInput } from "../../engine/turn/tool-step.ts";
import type { LogEvent } from "../../events/event.ts";
import type { Call } from "../../reducers/state.ts";
import type { Difference } from "./difference.ts";

type CallEvent = LogEvent<"tool_started" | "tool_result">;

/** Whether today's tools would take a call as the recorded ones did: refuse it, or run it in the same way. */
async function admissionDifference(
  { member, data }: CallEvent,
  { tool: name, input }: Call,
  crew: Crew,
): Promise<Difference | undefined> {
  const recorded = "error" in data ? data.error : undefined;
  if (recorded?.code === "cancelled" || recorded?.message.startsWith(MALFORMED_INPUT))
    return undefined;

  const tool =
    member !== null && crew.has(member) ? crew.worker(member).tools.get(name) : undefined;
  if ((tool === undefined) !== (recorded?.code === "unknown_tool")) {
    return {
      kind: "tools",
      summary: `its tool ${name} ${tool ? "is new, and would run" : "is gone"}`,
      recorded,
      today: tool?.schema,
    };
  }
  if (tool === undefined) return undefined;

  const checked = await validateInput(tool, input);
  if (checked.ok === (recorded?.code === "invalid_input")) {
    const summary = checked.ok
      ? `${name} refused its call, and would now run it`
      : `${name} now refuses its call: ${checked.error.message}`;
    return {
      kind: "tool_input",
      summary,
      recorded: recorded ?? input,
      today: checked.ok ? input : checked.error,
    };
  }
  const effect = "effect" in data ? data.effect : "read_only";
  if (!checked.ok || effect === tool.effect) return undefined;
  return {
    kind: "tool_effect",
    summary: `${name} was ${effect}, and is now ${tool.effect}`,
    recorded: effect,
    today: tool.effect,
  };
}

/** A recorded result stands for today's only if today the call would run too, and its result be kept. */
export async function callDifference(
  event: CallEvent,
  call: Call,
  crew: Crew,
): Promise<Difference | undefined> {
  const admission =
    call.status === "due" ? await admissionDifference(event, call, crew) : undefined;
  if (admission || !("output" in event.data)) return admission;
  const kept = storable(`The result of ${call.tool}`, event.data.output, crew.limits);
  return kept.ok
    ? undefined
    : {
        kind: "event",
        summary: kept.error.message.replace(/\.$/, ""),
        recorded: event,
        today: kept.error,
      };
}
