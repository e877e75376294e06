/** One conversation with a model. Kept in the thread's own stream. */
import { z } from "zod";
import { replyPart, userPart } from "./content.ts";
import { count, failure, json, memberName, principal, requestUsage } from "./values.ts";

export const effect = z.enum(["read_only", "idempotent", "external"]);
/** What running a tool does to the world, and so what may be done about it after a crash. */
export type Effect = z.infer<typeof effect>;

export const threadEvents = {
  thread_opened: z.object({
    member: memberName,
    /** The thread that takes the user's input; for a lead's thread, itself. */
    root: z.string(),
    /** It starts with another thread's conversation as of a position, of this digest and size. */
    fork: z
      .object({ thread: z.string(), at: count, digest: z.string(), replies: count, tokens: count })
      .optional(),
  }),
  user_input: z.object({ content: z.array(userPart), principal }),
  /** A message entered the conversation. Its text is in the event that caused this one. */
  message_received: z.object({ message: z.string(), task: z.string() }),
  /** The engine tells the model something that no member or tool did. */
  notice_added: z.object({ text: z.string() }),
  model_request: z.object({
    /** The position of the `prompt_defined` event in force. */
    prompt: count,
    /** Of the whole prompt, extended from the last request's. */
    digest: z.string(),
    /** The estimated input, which is charged if the provider never reports its own count. */
    tokens: count,
  }),
  model_response: z.object({
    content: z.array(replyPart),
    provider: z.string().optional(),
    usage: requestUsage,
  }),
  model_failed: z.object({
    error: failure,
    usage: requestUsage,
    /** When the next attempt is due; null if there will be none. */
    retryAt: count.nullable(),
  }),
  /** The intent to run a tool that is not read-only. It is committed before the tool runs. */
  tool_started: z.object({ call: z.string(), effect: effect.exclude(["read_only"]) }),
  tool_result: z.union([
    z.object({ call: z.string(), output: json }),
    z.object({ call: z.string(), error: failure }),
  ]),
  /** An external call was cut off, and nobody knows whether it had its effect. */
  tool_outcome_unknown: z.object({ call: z.string(), reason: z.string() }),
  /** It is now known whether the call had its effect. If it did not, it is due again. */
  tool_settled: z.object({ call: z.string(), ran: z.boolean() }),
};

/** The code of a request that was cut off from our side, which says nothing about the model. */
export const INTERRUPTED = "interrupted";
