import type { ReplyPart, ToolOutput, UserPart } from "../events/content.ts";
import type { EventData, LogEvent, ThreadEventType } from "../events/event.ts";
import { INTERRUPTED } from "../events/thread-events.ts";
import { defused, mailAsMessage } from "./mail.ts";
import { type Reducers, reduceWith } from "./reducer.ts";
import type { Call, Mail, ThreadState } from "./state.ts";
import { addRequest, NO_USAGE } from "./tally.ts";

/** What each run on a thread starts from. */
export const RUN_START = {
  steps: 0,
  freeSteps: 0,
  standingAnswer: "",
  usage: NO_USAGE,
  answer: null,
  error: null,
  failures: 0,
  retryAt: 0,
} as const;

export function emptyThread(id: string): ThreadState {
  return {
    id,
    root: id,
    forkOf: null,
    archived: false,
    seq: 0,
    position: 0,
    jobs: [],
    lastJob: null,
    digest: "",
    tokens: 0,
    unsent: [],
    heldInput: [],
    chain: 0,
    request: null,
    replies: 0,
    replyPosition: 0,
    calls: [],
    ...RUN_START,
  };
}

export function callIn(thread: ThreadState, id: string): Call {
  const call = thread.calls.find((candidate) => candidate.id === id);
  if (call === undefined) throw new Error(`the log refers to call ${id}, which is not open`);
  return call;
}

function textOf(content: readonly ReplyPart[]): string {
  return content.map((part) => (part.type === "text" ? part.text : "")).join("");
}

function callsOf(content: readonly ReplyPart[]): Call[] {
  return content
    .filter((part) => part.type === "tool-call")
    .map(({ toolCallId: id, toolName: tool, input }) => {
      return { id, tool, input, status: "due", effect: null, output: null };
    });
}

function outputOf(result: EventData<"tool_result">): ToolOutput {
  if ("error" in result) {
    return { type: "error-text", value: `${result.error.code}: ${result.error.message}` };
  }
  const { output: value } = result;
  return typeof value === "string" ? { type: "text", value } : { type: "json", value };
}

/** Once every call has its result, they join the conversation together, in call order. */
function closeCallsIfDone(thread: ThreadState): void {
  const content = [];
  for (const { id: toolCallId, tool: toolName, output } of thread.calls) {
    if (output === null) return;
    content.push({ type: "tool-result", toolCallId, toolName, output } as const);
  }
  thread.calls = [];
  thread.unsent.push({ role: "tool", content });
  if (thread.heldInput.length > 0) thread.unsent.push(...thread.heldInput.splice(0));
}

function addInput(thread: ThreadState, content: readonly UserPart[]): void {
  (thread.calls.length > 0 ? thread.heldInput : thread.unsent).push({ role: "user", content });
}

function receive(thread: ThreadState, mail: Mail): void {
  if (mail.resultOf !== null) {
    if (thread.answer !== null) thread.freeSteps += 1;
    thread.standingAnswer = "";
  }
  thread.answer = null;
  thread.unsent.push(mailAsMessage(mail));
  if (!mail.broadcast) thread.chain = mail.chain;
}

const threadReducers: Reducers<ThreadState, ThreadEventType> = {
  thread_opened(thread, { data }) {
    thread.root = data.root;
    if (data.fork === undefined) return;
    thread.forkOf = data.fork.thread;
    thread.digest = data.fork.digest;
    thread.replies = data.fork.replies;
    thread.tokens = data.fork.tokens;
  },

  user_input(thread, { data }) {
    addInput(thread, data.content);
    thread.chain = 0;
  },

  notice_added(thread, { data }) {
    addInput(thread, [{ type: "text", text: `<notice>\n${defused(data.text)}\n</notice>` }]);
  },

  // Its text is in another event, which `reduceThread` is given.
  message_received: () => undefined,

  model_request(thread, { position, data }) {
    thread.request = { position, priorDigest: thread.digest, added: thread.unsent };
    thread.digest = data.digest;
    thread.tokens = data.tokens;
    thread.unsent = [];
  },

  model_response(thread, { position, data: { content, provider, usage } }) {
    const calls = callsOf(content);
    const answer = calls.length > 0 ? null : textOf(content);
    // Providers refuse a prompt that holds an empty turn.
    if (answer !== "") {
      const role = "assistant";
      thread.unsent.push(provider ? { role, content, provider } : { role, content });
    }
    thread.calls = calls;
    if (answer) thread.standingAnswer = answer;
    thread.answer = answer === null ? null : thread.standingAnswer;
    thread.request = null;
    thread.failures = 0;
    thread.replies += 1;
    thread.steps += 1;
    thread.replyPosition = position;
    thread.tokens = usage.inputTokens;
    thread.usage = addRequest(thread.usage, usage);
  },

  model_failed(thread, { data }) {
    thread.request = null;
    thread.usage = addRequest(thread.usage, data.usage);
    if (data.error.code !== INTERRUPTED) thread.failures += 1;
    if (data.retryAt === null) thread.error = data.error;
    else thread.retryAt = data.retryAt;
  },

  tool_started(thread, { data }) {
    const call = callIn(thread, data.call);
    call.status = "started";
    call.effect = data.effect;
  },

  tool_result(thread, { data }) {
    const call = callIn(thread, data.call);
    call.status = "done";
    call.output = outputOf(data);
    closeCallsIfDone(thread);
  },

  tool_outcome_unknown(thread, { data }) {
    callIn(thread, data.call).status = "unknown";
  },

  tool_settled(thread, { data }) {
    if (!data.ran) callIn(thread, data.call).status = "due";
  },
};

/** Folds one of a thread's events. `received` is the message that a `message_received` names. */
export function reduceThread(
  thread: ThreadState,
  event: LogEvent<ThreadEventType>,
  received: Mail | undefined,
): void {
  thread.seq = event.seq;
  thread.position = event.position;
  reduceWith(threadReducers, thread, event);
  if (received) receive(thread, received);
}
