/** Turns a conversation into the prompt of an AI SDK model. */
import type { Message, UserPart } from "../../events/content.ts";
import { withSystem } from "../../reducers/prompt.ts";
import type { AiSdkModel } from "./model.ts";

interface SdkMessage {
  readonly role: string;
  readonly content: string | readonly object[];
  readonly providerOptions?: object;
}

const CACHE_POINT = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** v4 wraps a file's bytes. Given the other version's shape, a provider drops the file silently. */
function userPartFor(model: AiSdkModel, part: UserPart): object {
  if (part.type !== "file" || model.specificationVersion === "v3") return part;
  return { ...part, data: { type: "data", data: part.data } };
}

function messageFor(model: AiSdkModel, message: Message): SdkMessage {
  if (message.role !== "user") return message;
  return { role: "user", content: message.content.map((part) => userPartFor(model, part)) };
}

/**
 * Marks the system prompt, the end of the prompt, and where the last request ended: a cache hit is
 * looked for only a few blocks back from a mark, and one step may add more than that.
 */
function markCachePoints(prompt: SdkMessage[]): void {
  const lastRequestEnd = prompt.findLastIndex((message) => message.role === "assistant") - 1;
  const systemEnd = prompt[0]?.role === "system" ? 0 : -1;
  for (const index of [systemEnd, lastRequestEnd, prompt.length - 1]) {
    const message = prompt[index];
    if (message) prompt[index] = { ...message, providerOptions: CACHE_POINT };
  }
}

type PromptBuilder = (system: string, messages: readonly Message[]) => SdkMessage[];

/** For one conversation. Each message is converted once, however many requests it appears in. */
export function promptBuilder(model: AiSdkModel): PromptBuilder {
  const converted: SdkMessage[] = [];
  const usesCachePoints = model.provider.includes("anthropic");

  return (system, messages) => {
    for (const message of messages.slice(converted.length))
      converted.push(messageFor(model, message));

    const prompt = withSystem(system, converted);
    if (usesCachePoints) markCachePoints(prompt);
    return prompt;
  };
}
