/** Sorts what provider packages throw into failures that may pass and those that will not. */
import { z } from "zod";
import { excerpt, messageOf } from "../../base/text.ts";
import type { ReportedUsage } from "../decide/charges.ts";
import { type ModelFailure, NOTHING_USED } from "./port.ts";

const CONTEXT_EXCEEDED =
  /prompt is too long|context[ _](length|window)|maximum context|too many (input )?tokens/i;

/** Errors are read by shape: their classes differ between copies of the provider packages. */
const errorDetails = z
  .object({
    statusCode: z.number().optional(),
    isRetryable: z.boolean().optional(),
    responseHeaders: z.record(z.string(), z.string()).optional(),
    code: z.unknown().optional(),
    error: z.unknown().optional(),
  })
  .catch({});

function retryAfterMs(headers: Readonly<Record<string, string>>, now: number): number | undefined {
  const retryAfter = headers["retry-after"] ?? "";
  const readings = [
    Number.parseFloat(headers["retry-after-ms"] ?? ""),
    /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1_000 : Date.parse(retryAfter) - now,
  ];
  const waitMs = readings.find(Number.isFinite);
  return waitMs === undefined ? undefined : Math.max(0, Math.ceil(waitMs));
}

function isPassingStatus(status: number): boolean {
  return status < 400 || status === 408 || status === 409 || status === 429 || status >= 500;
}

/** `usage` is given once the stream has opened. Until then no model has worked on the request. */
export function classifyError(thrown: unknown, now: number, usage?: ReportedUsage): ModelFailure {
  const { statusCode, isRetryable, responseHeaders = {}, code, error } = errorDetails.parse(thrown);
  const cause = excerpt(messageOf(error ?? thrown), 2_000);
  const message =
    statusCode !== undefined && statusCode >= 400 ? `HTTP ${statusCode}: ${cause}` : cause;
  const used = usage ?? NOTHING_USED;

  if (statusCode !== 429 && CONTEXT_EXCEEDED.test(cause)) {
    const full = `The conversation no longer fits the model's context window; start a new thread. ${message}`;
    return {
      ok: false,
      error: { code: "context_exceeded", message: full },
      passing: false,
      usage: used,
    };
  }
  const isNetworkFault = typeof code === "string" && /^(ECONN|EPIPE|ETIMEDOUT|UND_ERR)/.test(code);
  const passing =
    statusCode === undefined
      ? usage !== undefined || isRetryable === true || isNetworkFault
      : isPassingStatus(statusCode);
  const wait = retryAfterMs(responseHeaders, now);
  return {
    ok: false,
    error: { code: "model_error", message },
    passing,
    retryAfterMs: wait,
    usage: used,
  };
}
