import { taskIn, threadIn } from "./lookup.ts";
import type { Run, State } from "./state.ts";

/** Where a run stands, and so what is due next for it. */
export type Phase =
  /** Its task is being stopped. */
  | "stopping"
  /** Its model has failed for good. */
  | "failed"
  /** A request is in flight. */
  | "thinking"
  /** Its last request failed, and it will try again. */
  | "retrying"
  /** Tool calls are due or running. */
  | "calling"
  /** Its next request needs only a place under `limits.concurrent`. */
  | "ready"
  /** It needs other tasks' results, or a person. */
  | "waiting"
  /** It has answered, and nothing more will reach it. */
  | "finished";

export function phaseOf(state: State, run: Run): Phase {
  const task = taskIn(state, run.task);
  const thread = threadIn(state, run.thread);
  if (task.stopping) return "stopping";
  if (thread.error) return "failed";
  if (thread.request !== null) return "thinking";
  if (thread.calls.length > 0) {
    const active = thread.calls.some(({ status }) => status === "due" || status === "started");
    return active ? "calling" : "waiting";
  }
  if (thread.failures > 0) return "retrying";
  if (thread.answer === null || task.inbox.some((mail) => !mail.broadcast)) return "ready";
  return task.children > 0 ? "waiting" : "finished";
}

/** Whether a run in this phase takes a place under `limits.concurrent`. */
export function isWorking(phase: string): boolean {
  return phase === "thinking" || phase === "retrying" || phase === "calling";
}
