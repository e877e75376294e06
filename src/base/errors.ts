import type { Failure } from "./result.ts";

/** A definition or an option that cannot run. Nothing was recorded. */
export class ConfigError extends Error {
  override readonly name = "ConfigError";
  readonly code: string;
  /** Every failure that was found, this one first. */
  readonly problems: readonly Failure[];

  constructor(first: Failure, problems: readonly Failure[] = [first]) {
    super(problems.map((problem) => problem.message).join("\n"));
    this.code = first.code;
    this.problems = problems;
  }
}

export type StoreErrorCode =
  "store_unavailable" | "store_closed" | "not_a_store" | "format_too_new" | "log_corrupt";

/** A store that is broken or unreachable. What it acknowledged earlier is still there. */
export class StoreError extends Error {
  override readonly name = "StoreError";
  readonly code: StoreErrorCode;

  constructor(code: StoreErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
