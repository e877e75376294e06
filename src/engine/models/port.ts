/** What the turn loop asks of any model, real or scripted. */
import type { JsonObject } from "../../base/json.ts";
import type { Failure } from "../../base/result.ts";
import type { Message, ToolSchema } from "../../events/content.ts";
import type { Metering } from "../decide/charges.ts";

export interface ModelRequest {
  readonly system: string;
  readonly tools: readonly ToolSchema[];
  /** A later request of the same thread may pass the same array again, grown at its end. */
  readonly messages: readonly Message[];
  /** How many replies the thread holds so far. */
  readonly step: number;
  readonly signal: AbortSignal;
  now(): number;
  /** Call this at each sign of life, with the size of the output that came with it. */
  onProgress(characters: number): void;
  /** Call this with each piece of the answer's text. */
  onText(text: string): void;
}

interface WithMetadata {
  providerOptions?: JsonObject;
}

export interface RawText extends WithMetadata {
  readonly type: "text" | "reasoning";
  text: string;
}

export interface RawCall extends WithMetadata {
  readonly type: "tool-call";
  readonly toolCallId: string;
  readonly toolName: string;
  /** As the model wrote it: it may be empty, or no JSON at all. */
  readonly input: string;
}

export type RawPart = RawText | RawCall;

export interface ModelFailure {
  readonly ok: false;
  readonly error: Failure;
  /** Whether the same request may succeed later. */
  readonly passing: boolean;
  readonly retryAfterMs?: number | undefined;
  readonly metering: Metering;
}

export type Attempt =
  | { readonly ok: true; readonly parts: readonly RawPart[]; readonly metering: Metering }
  | ModelFailure;

export interface ModelPort {
  readonly provider: string;
  readonly modelId: string;
  /** Makes one attempt. A failure is a value; a rejection counts as a failure that will not pass. */
  respond(request: ModelRequest): Promise<Attempt>;
}

/** The metering of a request that no model worked on. */
export const NOTHING_USED: Metering = { inputTokens: 0, outputTokens: 0 };
