import { memberIn, taskIn, threadIn } from "../../../reducers/lookup.ts";
import { extendPrompt } from "../../../reducers/prompt.ts";
import type { Run } from "../../../reducers/state.ts";
import { estimateTokens } from "../charges.ts";
import { byEngine, type Decision } from "../decision.ts";
import type { Staff } from "../staff.ts";

export function deliverMail(decision: Decision, run: Run): void {
  for (const { id: message, position } of [...taskIn(decision.state, run.task).inbox]) {
    decision.recordIn(
      run.thread,
      "message_received",
      { message, task: run.task },
      byEngine(run, position),
    );
  }
}

/** Records the intent to call the model, after moving the run's waiting messages into its thread. */
export function requestReply(decision: Decision, staff: Staff, run: Run): void {
  deliverMail(decision, run);
  const thread = threadIn(decision.state, run.thread);
  const origin = byEngine(run, thread.position);
  const { definition, tokens: definitionTokens } = staff.promptFor(decision.state, run.member);
  const recorded = memberIn(decision.state, run.member).prompt;
  const prompt =
    recorded?.digest === definition.digest
      ? recorded.position
      : decision.record("prompt_defined", definition, origin);

  const { digest, characters } = extendPrompt(thread.digest, definition.digest, thread.unsent);
  const tokens = (thread.tokens || definitionTokens) + estimateTokens(characters);
  decision.recordIn(run.thread, "model_request", { prompt, digest, tokens }, origin);
}
