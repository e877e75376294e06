/** The rules by which real providers refuse a prompt. */
import type { Message } from "../events/content.ts";

function callIds(message: Message | undefined, type: "tool-call" | "tool-result"): string[] {
  const ids: string[] = [];
  for (const part of message?.content ?? []) if (part.type === type) ids.push(part.toolCallId);
  return ids;
}

function faultAt(
  message: Message,
  previous: Message | undefined,
  usedIds: Set<string>,
): string | undefined {
  if (previous === undefined && message.role !== "user")
    return "it does not start with the user's turn";
  if (message.content.length === 0) return "it has an empty turn";
  if (message.content.some((part) => part.type === "text" && part.text.trim() === ""))
    return "it has blank text";
  const [calls, results] = [callIds(previous, "tool-call"), callIds(message, "tool-result")];
  if (calls.join() !== results.join())
    return `the calls [${calls}] are followed by the results [${results}]`;
  for (const id of callIds(message, "tool-call")) {
    if (usedIds.has(id)) return `the call id ${id} is used twice`;
    usedIds.add(id);
  }
  return undefined;
}

/** Gives the fault of a prompt, if it has one. A conversation that has grown is checked from there on. */
export function promptChecker(): (messages: readonly Message[]) => string | undefined {
  const checkedBefore = new WeakMap<readonly Message[], { length: number; usedIds: Set<string> }>();

  return (messages) => {
    const checked = checkedBefore.get(messages) ?? { length: 0, usedIds: new Set<string>() };
    checkedBefore.set(messages, checked);
    for (const message of messages.slice(checked.length)) {
      const fault = faultAt(message, messages[checked.length - 1], checked.usedIds);
      if (fault) return fault;
      checked.length += 1;
    }
    const last = messages.at(-1);
    return last === undefined || last.role === "assistant"
      ? "it does not end with input or results"
      : undefined;
  };
}
