import type { Arbitrary } from "fast-check";
import { isRecord } from "../../base/json.ts";
import type { FastCheck } from "./fast-check.ts";

export function isArbitrary(input: unknown): input is Arbitrary<unknown> {
  return isRecord(input) && typeof input.generate === "function";
}

/** The input of the history with this seed. */
export function inputFor(fc: FastCheck, input: unknown, seed: number): unknown {
  return isArbitrary(input) ? fc.sample(input, { seed, numRuns: 1 })[0] : input;
}
