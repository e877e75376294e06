/** One call of one of an agent's own tools: intent, effect, result. */
import { freeze } from "immer";
import { deferred } from "../../base/deferred.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import { ok, type Result, refuse } from "../../base/result.ts";
import { describeIssues, excerpt, messageOf } from "../../base/text.ts";
import type { Call, Run } from "../../reducers/state.ts";
import type { Decider } from "../decide/decision.ts";
import { storable } from "../decide/payload.ts";
import {
  recordIntent,
  recordResult,
  recordUnknownOutcome,
  withdrawIntent,
} from "../decide/steps.ts";
import type { CheckedTool } from "../tools/checked-tool.ts";
import type { RunContext } from "../tools/tool.ts";
import type { Activity } from "./activity.ts";
import { CallContext } from "./call-context.ts";
import type { Workplace } from "./workplace.ts";

const LONGEST_ERROR = 10_000;

export async function validateInput(
  tool: CheckedTool,
  input: JsonObject,
): Promise<Result<unknown>> {
  const wrong = (fault: string) =>
    refuse("invalid_input", `The input of "${tool.name}" is wrong: ${fault}`);
  try {
    const checked = await tool.input["~standard"].validate(freeze(input, true));
    return checked.issues ? wrong(describeIssues(checked.issues)) : ok(checked.value);
  } catch (thrown) {
    return wrong(messageOf(thrown));
  }
}

async function invoke(
  { crew, redact }: Workplace,
  tool: CheckedTool,
  input: unknown,
  ctx: RunContext,
): Promise<Result<Json>> {
  try {
    return storable(
      `"${tool.name}" ran, but its result`,
      await tool.execute(input, ctx),
      crew.limits,
      redact,
    );
  } catch (thrown) {
    return refuse("tool_error", excerpt(redact(messageOf(thrown)), LONGEST_ERROR));
  }
}

async function withinGrace<T>(
  { runtime }: Workplace,
  graceMs: number,
  work: Promise<T>,
): Promise<T | undefined> {
  const expired = deferred<undefined>();
  const timer = runtime.after(graceMs, () => expired.resolve(undefined));
  const value = await Promise.race([work, expired.promise]);
  timer.cancel();
  return value;
}

/**
 * Runs the call, and gives the decision that records what came of it. A call that was cut off and is
 * safe to repeat gives none: it stays open, to be run again or closed with its run.
 */
export async function attemptCall(
  workplace: Workplace,
  run: Run,
  call: Call,
  tool: CheckedTool,
  activity: Activity,
): Promise<Decider<void> | undefined> {
  const finish =
    (result: Result<Json>): Decider<void> =>
    (decision) =>
      recordResult(decision, run, call.id, result);
  const input = await activity.race(validateInput(tool, call.input));
  if (input === undefined || activity.reason) return undefined;
  if (!input.ok) return finish(input);

  const { effect, timeoutMs } = tool;
  if (effect !== "read_only") {
    const isFirstAttempt = call.status === "due";
    if (!(await workplace.record((decision) => recordIntent(decision, run, call.id, effect))))
      return undefined;
    if (activity.reason) {
      return isFirstAttempt ? (decision) => withdrawIntent(decision, run, call.id) : undefined;
    }
  }

  const timeout = {
    code: "tool_timeout",
    message: `"${tool.name}" did not finish in ${timeoutMs} ms (timeoutMs).`,
  };
  const timer = workplace.runtime.after(timeoutMs, () => activity.cut(timeout));
  const invocation = invoke(
    workplace,
    tool,
    input.value,
    new CallContext(workplace, run, call, activity),
  );
  const result = await activity.race(invocation);
  timer.cancel();
  if (result) return finish(result);

  const reason = activity.reason ?? timeout;
  if (effect !== "external")
    return reason === timeout ? finish({ ok: false, error: timeout }) : undefined;
  const late = await withinGrace(workplace, tool.graceMs, invocation);
  if (late === undefined)
    return (decision) => recordUnknownOutcome(decision, run, call.id, reason.message);
  if (late.ok) return finish(late);
  return finish(
    refuse(
      late.error.code,
      `${late.error.message} (The call was cut off, and may have had its effect: check before you repeat it.)`,
    ),
  );
}
