import type { RequestUsage, Tally } from "../events/values.ts";

export const NO_USAGE: Tally = Object.freeze({
  requests: 0,
  estimatedRequests: 0,
  inputTokens: 0,
  outputTokens: 0,
  costNanoUsd: 0,
});

export function addTallies(first: Tally, second: Tally): Tally {
  return Object.freeze({
    requests: first.requests + second.requests,
    estimatedRequests: first.estimatedRequests + second.estimatedRequests,
    inputTokens: first.inputTokens + second.inputTokens,
    outputTokens: first.outputTokens + second.outputTokens,
    costNanoUsd: first.costNanoUsd + second.costNanoUsd,
  });
}

export function addRequest(total: Tally, usage: RequestUsage): Tally {
  return addTallies(total, {
    requests: 1,
    estimatedRequests: usage.estimated ? 1 : 0,
    inputTokens: usage.inputTokens,
    outputTokens: usage.outputTokens,
    costNanoUsd: usage.costNanoUsd ?? 0,
  });
}
