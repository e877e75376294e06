/**
 * Recording what a model or a tool did. Whatever arrives after its request or call was closed is
 * dropped here, so late output never changes a run.
 */
import type { Json } from "../../base/json.ts";
import type { Failure, Result } from "../../base/result.ts";
import type { ReplyPart } from "../../events/content.ts";
import { type Effect, INTERRUPTED } from "../../events/thread-events.ts";
import { taskIn, threadIn } from "../../reducers/lookup.ts";
import type { Call, Run, State } from "../../reducers/state.ts";
import { charge, type Metering } from "./charges.ts";
import { byEngine, byMember, type Decision, type Origin } from "./decision.ts";

export interface Reply {
  readonly content: ReplyPart[];
  readonly provider: string | undefined;
  /** The calls that were malformed, each with the error that is its result. */
  readonly malformed: ReadonlyMap<string, Failure>;
}

export interface FailedAttempt {
  readonly error: Failure;
  /** How long until the next attempt; null if there is to be none. */
  readonly retryInMs: number | null;
}

function isOpenRequest(state: State, run: Run, request: number): boolean {
  return state.threads[run.thread]?.request?.position === request;
}

export function recordReply(
  decision: Decision,
  run: Run,
  request: number,
  reply: Reply,
  metering: Metering,
): void {
  if (!isOpenRequest(decision.state, run, request)) return;
  const { content, provider } = reply;
  const usage = charge(decision.state, run, metering);
  const data = provider === undefined ? { content, usage } : { content, provider, usage };
  decision.recordIn(run.thread, "model_response", data, byMember(run, request));
  for (const [call, error] of reply.malformed)
    recordResult(decision, run, call, { ok: false, error });
}

export function recordFailure(
  decision: Decision,
  run: Run,
  request: number,
  { error, retryInMs }: FailedAttempt,
  metering: Metering,
): void {
  if (!isOpenRequest(decision.state, run, request)) return;
  const retryAt = retryInMs === null ? null : decision.now + retryInMs;
  const data = { error, usage: charge(decision.state, run, metering), retryAt };
  decision.recordIn(run.thread, "model_failed", data, byEngine(run, request));
}

/** Closes the run's request, if it has one, as cut off from our side. */
export function interruptRequest(decision: Decision, run: Run, message: string): void {
  const { request } = threadIn(decision.state, run.thread);
  if (request === null) return;
  const error = { code: INTERRUPTED, message };
  recordFailure(
    decision,
    run,
    request.position,
    { error, retryInMs: 0 },
    { reported: {}, outputCharacters: 0 },
  );
}

function openCall(state: State, run: Run, id: string): Call | undefined {
  if (state.queue.runs[run.id] === undefined) return undefined;
  return threadIn(state, run.thread).calls.find((call) => call.id === id && call.status !== "done");
}

function byReply(state: State, run: Run): Origin {
  return byEngine(run, threadIn(state, run.thread).replyPosition);
}

/** Records the intent to run a tool, and says whether it may now run. */
export function recordIntent(
  decision: Decision,
  run: Run,
  id: string,
  effect: Exclude<Effect, "read_only">,
): boolean {
  const { state } = decision;
  const call = openCall(state, run, id);
  if (call === undefined || taskIn(state, run.task).stopping) return false;
  if (call.status !== "due" && call.effect !== "idempotent") return false;
  decision.recordIn(run.thread, "tool_started", { call: id, effect }, byReply(state, run));
  return true;
}

/** Takes back an intent whose tool was never called. */
export function withdrawIntent(decision: Decision, run: Run, call: string): void {
  if (openCall(decision.state, run, call) === undefined) return;
  decision.recordIn(run.thread, "tool_settled", { call, ran: false }, byReply(decision.state, run));
}

export function recordResult(
  decision: Decision,
  run: Run,
  call: string,
  result: Result<Json>,
  origin?: Origin,
): void {
  if (openCall(decision.state, run, call) === undefined) return;
  const data = result.ok ? { call, output: result.value } : { call, error: result.error };
  decision.recordIn(run.thread, "tool_result", data, origin ?? byReply(decision.state, run));
}

export function recordUnknownOutcome(
  decision: Decision,
  run: Run,
  call: string,
  reason: string,
): void {
  if (openCall(decision.state, run, call) === undefined) return;
  decision.recordIn(
    run.thread,
    "tool_outcome_unknown",
    { call, reason },
    byReply(decision.state, run),
  );
}
