/** Giving new tasks, messages and threads their ids, and recording them. */

import { type Json, own } from "../../base/json.ts";
import { excerpt } from "../../base/text.ts";
import type { EventData } from "../../events/event.ts";
import { messageId, taskId, threadId } from "../../events/ids.ts";
import { jobIn, memberIn, taskIn } from "../../reducers/lookup.ts";
import { bodyText } from "../../reducers/mail.ts";
import type { State, Task } from "../../reducers/state.ts";
import type { Decision, Origin } from "./decision.ts";

const SUBJECT_LENGTH = 120;

export function createTask(
  decision: Decision,
  details: Omit<EventData<"task_created">, "task">,
  origin: Origin,
): string {
  const task = taskId(decision.state.team.counts.tasks + 1);
  const subject = excerpt(details.subject, SUBJECT_LENGTH);
  decision.record("task_created", { ...details, task, subject }, origin);
  return task;
}

/** Who hears the answer of a member that a message wakes: the sender if it may lead, else its asker. */
export function listenerFor(state: State, sender: Task): Task {
  const leads =
    memberIn(state, sender.assignee).role === "leader" && sender.depth < state.team.limits.depth;
  return leads || sender.parent === null ? sender : taskIn(state, sender.parent);
}

/** Gives an idle member a task for a message, on the thread that it last used in the job. */
export function wake(
  decision: Decision,
  assignee: string,
  body: Json,
  parent: Task,
  origin: Origin,
): string {
  const thread = own(jobIn(decision.state, parent.job).restingThreads, assignee);
  const details = { job: parent.job, assignee, subject: bodyText(body), parent: parent.id };
  return createTask(decision, thread === undefined ? details : { ...details, thread }, origin);
}

export function postMessage(
  decision: Decision,
  details: Omit<EventData<"message_sent">, "message">,
  origin: Origin,
): string {
  const message = messageId(decision.state.team.counts.messages + 1);
  decision.record("message_sent", { ...details, message }, origin);
  return message;
}

/** Opens a thread that works for `root`, or without one, a thread that takes input itself. */
export function openThread(
  decision: Decision,
  details: Omit<EventData<"thread_opened">, "root"> & { readonly root?: string },
  origin: Origin,
): string {
  const { id, counts } = decision.state.team;
  const thread = threadId(id, counts.threads + 1);
  decision.recordIn(thread, "thread_opened", { root: thread, ...details }, origin);
  return thread;
}
