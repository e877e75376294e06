/** Rebuilding a thread's conversation from the log. */
import { freeze } from "immer";
import type { Message } from "../events/content.ts";
import { type EventOf, isThreadEvent, type LogEvent } from "../events/event.ts";
import { corruption } from "../events/log/bad-event.ts";
import { PAGE_SIZE, type Reader } from "../events/log/reader.ts";
import { mailFrom } from "../reducers/mail.ts";
import type { Mail, ThreadState } from "../reducers/state.ts";
import { emptyThread, reduceThread } from "../reducers/thread.ts";

export interface Conversation {
  readonly messages: Message[];
  readonly thread: ThreadState;
}

/** Told of each part that a prompt's digest covers: what a fork inherits, and what a request adds. */
export type Witness = (
  event: LogEvent<"thread_opened" | "model_request">,
  messages: readonly Message[],
) => Promise<void>;

const FORKED =
  "forked: The conversation branched off before this call's result. It may have had its effect.";

async function receivedBy(reader: Reader, event: EventOf<"message_received">): Promise<Mail> {
  const sent = await reader.eventAt(event.team, event.cause ?? event.position);
  if (sent.type !== "message_sent") throw corruption(event, "names no message as its cause");
  return mailFrom(sent);
}

/** What a fork starts with. Calls that were still open get an error result, and never run there. */
export function inheritance({ messages, thread }: Conversation): Message[] {
  if (thread.calls.length === 0) return messages;
  const content = thread.calls.map(({ id: toolCallId, tool: toolName, output }) => {
    return {
      type: "tool-result",
      toolCallId,
      toolName,
      output: output ?? { type: "error-text", value: FORKED },
    } as const;
  });
  return messages.toSpliced(messages.length - thread.heldInput.length, 0, {
    role: "tool",
    content,
  });
}

/** A thread's conversation as of a position. */
export async function readConversation(
  reader: Reader,
  id: string,
  upTo = Number.POSITIVE_INFINITY,
  witness?: Witness,
): Promise<Conversation> {
  const thread = emptyThread(id);
  const parts: (readonly Message[])[] = [];
  for (let more = true; more; ) {
    const read = await reader.streamEvents(id, thread.position);
    // Half a conversation would mislead, and an archived thread keeps only some of its events.
    if (read.some(({ type }) => type === "archived")) return { thread, messages: [] };
    const page = read.filter(isThreadEvent).filter((event) => event.position <= upTo);
    for (const event of page) {
      if (event.type === "model_request" || event.type === "thread_opened") {
        const fork = event.type === "thread_opened" ? event.data.fork : undefined;
        const part = fork
          ? inheritance(await readConversation(reader, fork.thread, fork.at))
          : thread.unsent;
        parts.push([...part]);
        await witness?.(event, part);
      }
      reduceThread(
        thread,
        event,
        event.type === "message_received" ? await receivedBy(reader, event) : undefined,
      );
    }
    more = page.length === PAGE_SIZE;
  }
  const messages = [...parts.flat(), ...thread.unsent, ...thread.heldInput];
  return { thread, messages: messages.map((message) => freeze(message, true)) };
}
