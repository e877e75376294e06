import { byteSize, type Json, toJson } from "../../base/json.ts";
import { type Result, refuse } from "../../base/result.ts";
import type { Limits } from "../../events/values.ts";

export function tooLarge(
  code: string,
  subject: string,
  bytes: number,
  limits: Limits,
): Result<never> {
  const message = `${subject} has ${bytes} bytes, over the limit of ${limits.payloadBytes} (limits.payloadBytes). Make it smaller, or raise the limit.`;
  return refuse(code, message);
}

/** A tool's result as the log can keep it, or why it cannot. */
export function storable(
  subject: string,
  value: unknown,
  limits: Limits,
  redact?: (text: string) => string,
): Result<Json> {
  const json = toJson(value, limits.jsonDepth, redact);
  if (!json.ok) return refuse("invalid_result", `${subject} is not JSON: ${json.error.message}.`);
  const bytes = byteSize(json.value);
  return bytes > limits.payloadBytes ? tooLarge("result_too_large", subject, bytes, limits) : json;
}
