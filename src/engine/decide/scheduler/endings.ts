/** Ending runs, tasks and jobs, and handing each result to whoever asked for it. */

import { own } from "../../../base/json.ts";
import { type Failure, ok, refuse } from "../../../base/result.ts";
import type { Outcome } from "../../../events/team-events.ts";
import {
  inboxTask,
  jobIn,
  runIn,
  runsOf,
  taskIn,
  tasksOf,
  threadIn,
} from "../../../reducers/lookup.ts";
import { hasRoomForTask, phaseOf } from "../../../reducers/phase.ts";
import type { Run, Task } from "../../../reducers/state.ts";
import { byEngine, type Decision, type Origin } from "../decision.ts";
import { listenerFor, postMessage, wake } from "../queueing.ts";
import { recordResult } from "../steps.ts";
import { closeOpenWork } from "./closing.ts";
import { deliverMail } from "./requests.ts";

const RUN_STATUS = { completed: "completed", failed: "failed", cancelled: "stopped" } as const;

const CANCELLED_RESULT = "cancelled: The job was stopped before this task had a result.";

/** The task will end as failed, once all that it started has stopped. */
export function failRun(decision: Decision, run: Run, error: Failure): void {
  const { position } = threadIn(decision.state, run.thread);
  decision.record("task_stopping", { task: run.task, error }, byEngine(run, position));
}

/** Ends every task of the job that has finished, failed or been stopped, and the job with its last. */
export function endWhatIsOver(decision: Decision, job: string): void {
  const { state } = decision;
  // Ending a task can let its parent end, so go round until nothing changes.
  for (let recorded = -1; recorded < decision.entries.length && job in state.team.jobs; ) {
    recorded = decision.entries.length;
    const running = runsOf(state, job).map((run) => taskIn(state, run.task));
    // A task that has no run ends only by being stopped, so a long queue is seldom looked at.
    const isStopping = running.length === 0 || running.some((task) => task.stopping);
    for (const task of isStopping ? tasksOf(state, job) : running) endIfOver(decision, task);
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

function endTask(decision: Decision, task: Task, outcome: Outcome, cause: number): void {
  const origin = byEngine({ member: task.assignee, job: task.job }, cause);
  const parent = task.parent === null ? undefined : taskIn(decision.state, task.parent);
  if (task.run !== null) {
    const run = runIn(decision.state, task.run);
    // The lead's thread goes on with later input, and must then know what became of its tasks.
    if (parent === undefined && task.stopping) deliverMail(decision, run);
    const { usage } = threadIn(decision.state, run.thread);
    decision.record(
      "run_ended",
      { run: task.run, status: RUN_STATUS[outcome.status], usage },
      origin,
    );
  }
  const isReported =
    outcome.status !== "cancelled" || (parent?.parent === null && task.call === null);
  if (parent && isReported) report(decision, task, parent, outcome, origin);
  decision.record("task_ended", { task: task.id, status: outcome.status }, origin);
  if (parent) {
    wakeForUnreadMail(decision, task.assignee, parent);
  } else {
    const { usage } = jobIn(decision.state, task.job);
    decision.record("job_ended", { job: task.job, task: task.id, outcome, usage }, origin);
  }
}

/** A direct message that a member's task left unread wakes that member, as it would an idle one. */
function wakeForUnreadMail(decision: Decision, member: string, parent: Task): void {
  const { state } = decision;
  const unread = own(jobIn(state, parent.job).heldMail, member)?.find((mail) => !mail.broadcast);
  if (unread === undefined || !hasRoomForTask(state, parent.job)) return;
  const sender = inboxTask(state, parent.job, unread.from);
  const listener = sender ? listenerFor(state, sender) : parent;
  if (listener.stopping) return;
  wake(
    decision,
    member,
    unread.body,
    listener,
    byEngine({ member, job: parent.job }, unread.position),
  );
}

function resultText(outcome: Outcome): string {
  if (outcome.status === "completed") return outcome.output;
  return outcome.status === "failed"
    ? `${outcome.error.code}: ${outcome.error.message}`
    : CANCELLED_RESULT;
}

/** Sends the result in the same commit that ends the task, which is why it arrives exactly once. */
function report(
  decision: Decision,
  task: Task,
  parent: Task,
  outcome: Outcome,
  origin: Origin,
): void {
  const completed = outcome.status === "completed";
  const body = resultText(outcome);
  const chain = task.thread === null ? 0 : threadIn(decision.state, task.thread).chain;
  const route = { job: task.job, from: task.assignee, to: parent.assignee, task: parent.id };
  const kind = completed ? "task_response" : "error";
  postMessage(decision, { ...route, kind, body, resultOf: task.id, chain }, origin);
  if (task.call === null || parent.run === null) return;

  const asker = runIn(decision.state, parent.run);
  const result = completed ? ok(body) : refuse("task_failed", `${task.assignee} failed. ${body}`);
  recordResult(decision, asker, task.call, result, byEngine(asker, decision.state.head.position));
}
