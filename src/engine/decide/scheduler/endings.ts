/** Ending runs, tasks and jobs, and handing each result to whoever asked for it. */
import { type Failure, ok, refuse } from "../../../base/result.ts";
import type { Outcome } from "../../../events/team-events.ts";
import { jobIn, runIn, taskIn, tasksOf, threadIn } from "../../../reducers/lookup.ts";
import { phaseOf } from "../../../reducers/phase.ts";
import type { Call, Run, Task } from "../../../reducers/state.ts";
import { byEngine, type Decision, type Origin } from "../decision.ts";
import { postMessage } from "../queueing.ts";
import { interruptRequest, isExternalInFlight, recordResult } from "../steps.ts";

const RUN_STATUS = { completed: "completed", failed: "failed", cancelled: "stopped" } as const;

/** The task will end as failed, once all that it started has stopped. */
export function failRun(decision: Decision, run: Run, error: Failure): void {
  const { position } = threadIn(decision.state, run.thread);
  decision.record("task_stopping", { task: run.task, error }, byEngine(run, position));
}

/** Ends every task of the job that has finished, failed or been stopped, and the job with its last. */
export function endWhatIsOver(decision: Decision, job: string): void {
  // Ending a task can let its parent end, so go round until nothing changes.
  for (let recorded = -1; recorded < decision.entries.length; ) {
    recorded = decision.entries.length;
    for (const { id } of tasksOf(decision.state, job))
      endIfOver(decision, taskIn(decision.state, id));
  }
}

function endIfOver(decision: Decision, task: Task): void {
  const run = task.run === null ? undefined : runIn(decision.state, task.run);
  if (task.stopping) {
    const { error, position } = task.stopping;
    if (task.children > 0 || (run && !closeOpenWork(decision, run))) return;
    endTask(
      decision,
      task,
      error ? { status: "failed", error } : { status: "cancelled" },
      position,
    );
    return;
  }
  if (run === undefined) return;

  const { error, answer, position } = threadIn(decision.state, run.thread);
  if (error) {
    failRun(decision, run, error);
  } else if (phaseOf(decision.state, run) === "finished") {
    if (answer) endTask(decision, task, { status: "completed", output: answer }, position);
    else
      failRun(decision, run, {
        code: "no_result",
        message: `${run.member} ended its turn with no answer.`,
      });
  }
}

function stoppedCall({ status }: Call) {
  return status === "started" || status === "unknown"
    ? refuse(
        "unknown_outcome",
        "The run was stopped during this call. It may have had its effect: check before you repeat it.",
      )
    : refuse("cancelled", "The run was stopped before this call finished.");
}

/**
 * Leaves the thread whole, with one result for each call. Says false, and does nothing, while an
 * external call is running: its driver gives it a short grace to tell how it went.
 */
function closeOpenWork(decision: Decision, run: Run): boolean {
  const { calls } = threadIn(decision.state, run.thread);
  if (calls.some(isExternalInFlight)) return false;
  interruptRequest(decision, run, "The run was stopped.");
  for (const call of calls) recordResult(decision, run, call.id, stoppedCall(call));
  return true;
}

function endTask(decision: Decision, task: Task, outcome: Outcome, cause: number): void {
  const origin = byEngine({ member: task.assignee, job: task.job }, cause);
  if (task.run !== null) {
    const { usage } = threadIn(decision.state, runIn(decision.state, task.run).thread);
    decision.record(
      "run_ended",
      { run: task.run, status: RUN_STATUS[outcome.status], usage },
      origin,
    );
  }
  if (task.parent !== null && outcome.status !== "cancelled") {
    report(decision, task, taskIn(decision.state, task.parent), outcome, origin);
  }
  decision.record("task_ended", { task: task.id, status: outcome.status }, origin);
  if (task.parent === null) {
    const { usage } = jobIn(decision.state, task.job);
    decision.record("job_ended", { job: task.job, task: task.id, outcome, usage }, origin);
  }
}

/** Sends the result in the same commit that ends the task, which is why it arrives exactly once. */
function report(
  decision: Decision,
  task: Task,
  parent: Task,
  outcome: Exclude<Outcome, { status: "cancelled" }>,
  origin: Origin,
): void {
  const completed = outcome.status === "completed";
  const body = completed ? outcome.output : `${outcome.error.code}: ${outcome.error.message}`;
  const chain = task.thread === null ? 0 : threadIn(decision.state, task.thread).chain;
  const route = { job: task.job, from: task.assignee, to: parent.assignee, task: parent.id };
  const kind = completed ? "task_response" : "error";
  postMessage(decision, { ...route, kind, body, resultOf: task.id, chain }, origin);
  if (task.call === null || parent.run === null) return;

  const asker = runIn(decision.state, parent.run);
  const result = completed ? ok(body) : refuse("task_failed", `${task.assignee} failed. ${body}`);
  recordResult(decision, asker, task.call, result, byEngine(asker, decision.state.head.position));
}
