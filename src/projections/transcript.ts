import { freeze } from "immer";
import type { Message } from "../events/content.ts";
import { isThreadEvent, type LogEvent } from "../events/event.ts";
import { PAGE_SIZE, type Reader } from "../events/log/reader.ts";
import { corruption } from "../events/log/rows.ts";
import { mailFrom } from "../reducers/mail.ts";
import type { Mail } from "../reducers/state.ts";
import { emptyThread, reduceThread } from "../reducers/thread.ts";

async function receivedBy(reader: Reader, event: LogEvent): Promise<Mail> {
  const sent = await reader.eventAt(event.team, event.cause ?? event.position);
  if (sent.type !== "message_sent") throw corruption(event, "names no message as its cause");
  return mailFrom(sent);
}

/** Rebuilds a thread's conversation from the log, as of a position. */
export async function readMessages(
  reader: Reader,
  threadId: string,
  upTo = Number.POSITIVE_INFINITY,
): Promise<Message[]> {
  const thread = emptyThread(threadId);
  const sent: Message[][] = [];
  for (let more = true; more; ) {
    const read = await reader.streamEvents(threadId, thread.position);
    const page = read.filter(isThreadEvent).filter((event) => event.position <= upTo);
    for (const event of page) {
      if (event.type === "model_request") sent.push(thread.unsent);
      const received =
        event.type === "message_received" ? await receivedBy(reader, event) : undefined;
      reduceThread(thread, event, received);
    }
    more = page.length === PAGE_SIZE;
  }
  return [...sent.flat(), ...thread.unsent, ...thread.heldInput].map((message) =>
    freeze(message, true),
  );
}
