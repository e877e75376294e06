/** One attempt at one committed model request. */
import type { Failure } from "../../base/result.ts";
import { messageOf } from "../../base/text.ts";
import { INTERRUPTED } from "../../events/thread-events.ts";
import { threadIn } from "../../reducers/lookup.ts";
import type { OpenRequest, Run, State } from "../../reducers/state.ts";
import type { Decider } from "../decide/decision.ts";
import { recordFailure, recordReply } from "../decide/steps.ts";
import { type ModelFailure, NOTHING_USED } from "../models/port.ts";
import type { Activity } from "./activity.ts";
import { LiveRequest, OUTPUT_TOO_LARGE } from "./live-request.ts";
import { tidyReply } from "./reply.ts";
import { planRetry } from "./retry.ts";
import type { Workplace } from "./workplace.ts";

function cutOff(reason: Failure | undefined): ModelFailure {
  const error = reason ?? { code: INTERRUPTED, message: "The request was stopped." };
  return { ok: false, error, passing: error.code !== OUTPUT_TOO_LARGE, usage: {} };
}

function threw(thrown: unknown): ModelFailure {
  const error = { code: "model_error", message: messageOf(thrown) };
  return { ok: false, error, passing: false, usage: NOTHING_USED };
}

/** Asks the model, and gives the decision that records what came of it. */
export async function attemptRequest(
  workplace: Workplace,
  state: State,
  run: Run,
  open: OpenRequest,
  activity: Activity,
): Promise<Decider<void>> {
  const { team, crew, runtime, redact } = workplace;
  const thread = threadIn(state, run.thread);
  const worker = crew.worker(run.member);
  const { replies: step, failures } = thread;
  const { system, tools } = crew.promptFor(state, run.member).definition;
  const transcript = await team.transcripts.of(thread, open, worker.port);

  const prompt = { system, tools, messages: transcript.messages, step };
  const request = new LiveRequest(workplace, run, open.position, prompt, activity);
  const respond = transcript.respond;
  const outcome = activity.reason ? undefined : await activity.race(respond(request).catch(threw));
  const attempt = outcome === undefined || activity.reason ? cutOff(activity.reason) : outcome;
  request.end(attempt.ok);
  const metering = { reported: attempt.usage, outputCharacters: request.outputCharacters };

  if (attempt.ok) {
    const reply = tidyReply(attempt.parts, {
      provider: worker.port.provider,
      usedIds: transcript.callIds,
      jsonDepth: crew.limits.jsonDepth,
    });
    return (decision) => recordReply(decision, run, open.position, reply, metering);
  }
  const error = { code: attempt.error.code, message: redact(attempt.error.message) };
  const failed = planRetry(worker, { ...attempt, error }, failures + 1, runtime);
  return (decision) => recordFailure(decision, run, open.position, failed, metering);
}
