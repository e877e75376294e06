/** One attempt at one committed model request. */
import type { Failure } from "../../base/result.ts";
import { messageOf } from "../../base/text.ts";
import { INTERRUPTED } from "../../events/thread-events.ts";
import { threadIn } from "../../reducers/lookup.ts";
import type { OpenRequest, Run, State } from "../../reducers/state.ts";
import type { Decider } from "../decide/decision.ts";
import { recordFailure, recordReply } from "../decide/steps.ts";
import { type ModelFailure, type ModelRequest, NOTHING_USED } from "../models/port.ts";
import type { LiveItem } from "../store/open-team.ts";
import type { Activity } from "./activity.ts";
import { tidyReply } from "./reply.ts";
import { planRetry } from "./retry.ts";
import type { Workplace } from "./workplace.ts";

const TOO_LARGE = "output_too_large";

function cutOff(reason: Failure | undefined): ModelFailure {
  const error = reason ?? { code: INTERRUPTED, message: "The request was stopped." };
  return { ok: false, error, passing: error.code !== TOO_LARGE, metering: {} };
}

function threw(thrown: unknown): ModelFailure {
  const error = { code: "model_error", message: messageOf(thrown) };
  return { ok: false, error, passing: false, metering: NOTHING_USED };
}

/** Asks the model, and gives the decision that records what came of it. */
export async function attemptRequest(
  { team, crew, runtime, redact }: Workplace,
  state: State,
  run: Run,
  open: OpenRequest,
  activity: Activity,
): Promise<Decider<void>> {
  const thread = threadIn(state, run.thread);
  const worker = crew.worker(run.member);
  const { system, tools } = crew.promptFor(state, run.member).definition;
  const { payloadBytes, jsonDepth } = state.team.limits;
  const transcript = await team.transcripts.of(thread, open);

  const { silenceMs } = worker.model.facts;
  const silence = runtime.after(silenceMs, () =>
    activity.cut({
      code: "model_error",
      message: `It was silent for ${silenceMs} ms (silenceMs).`,
    }),
  );
  const source = { member: run.member, thread: run.thread };
  const publish = (item: LiveItem) =>
    team.live.next({ item, job: run.job, request: open.position });
  let outputCharacters = 0;
  let streamedText = false;

  const request: ModelRequest = {
    system,
    tools,
    messages: transcript.messages,
    step: thread.replies,
    get signal() {
      return activity.signal;
    },
    now: runtime.now,
    onProgress(characters) {
      if (activity.reason) return;
      silence.restart();
      outputCharacters += characters;
      if (outputCharacters <= payloadBytes) return;
      activity.cut({
        code: TOO_LARGE,
        message: `Its reply is over ${payloadBytes} bytes (limits.payloadBytes).`,
      });
    },
    onText(text) {
      if (activity.reason) return;
      streamedText = true;
      publish({ kind: "delta", ...source, text });
    },
  };

  const outcome = activity.reason
    ? undefined
    : await activity.race(worker.port.respond(request).catch(threw));
  silence.cancel();
  const attempt = outcome === undefined || activity.reason ? cutOff(activity.reason) : outcome;
  const metering = { ...attempt.metering, outputCharacters };

  if (attempt.ok) {
    const context = { provider: worker.port.provider, usedIds: transcript.callIds, jsonDepth };
    const reply = { ...tidyReply(attempt.parts, context), metering };
    return (decision) => recordReply(decision, run, open.position, reply);
  }
  if (streamedText) publish({ kind: "reset", ...source });
  const error = { code: attempt.error.code, message: redact(attempt.error.message) };
  const failed = {
    ...planRetry(worker, { ...attempt, error }, thread.failures + 1, runtime),
    metering,
  };
  return (decision) => recordFailure(decision, run, open.position, failed);
}
