/** The rules by which real providers refuse a prompt. */
import type { Message } from "../events/content.ts";

interface Checked {
  count: number;
  readonly usedIds: Set<string>;
  /** The calls of the last message, whose results must come next and in this order. */
  readonly openCalls: string[];
}

function faultOf(
  { role, content }: Message,
  { count, usedIds, openCalls }: Checked,
): string | undefined {
  if (count === 0 && role !== "user") return "it does not start with the user's turn";
  if (content.length === 0) return "it has an empty turn";
  if (role !== "tool" && openCalls.length > 0) return `the call ${openCalls[0]} has no result`;
  for (const part of content) {
    if (part.type === "text" && part.text.trim() === "") return "it has blank text";
    if (part.type === "tool-result" && openCalls.shift() !== part.toolCallId)
      return `the result ${part.toolCallId} follows no call`;
    if (part.type !== "tool-call") continue;
    if (usedIds.has(part.toolCallId)) return `the call id ${part.toolCallId} is used twice`;
    usedIds.add(part.toolCallId);
    openCalls.push(part.toolCallId);
  }
  return role === "tool" && openCalls.length > 0
    ? `the call ${openCalls[0]} has no result`
    : undefined;
}

/** For one conversation: gives the fault of a prompt, if it has one. Only what is new is checked. */
export function promptChecker(): (messages: readonly Message[]) => string | undefined {
  const checked: Checked = { count: 0, usedIds: new Set(), openCalls: [] };

  return (messages) => {
    for (const message of messages.slice(checked.count)) {
      const fault = faultOf(message, checked);
      if (fault) return fault;
      checked.count += 1;
    }
    const last = messages.at(-1);
    return last === undefined || last.role === "assistant"
      ? "it does not end with input or results"
      : undefined;
  };
}
