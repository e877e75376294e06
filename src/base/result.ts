/** Why something was refused or failed. The message names the cause and the remedy. */
export interface Failure {
  readonly code: string;
  readonly message: string;
}

/** An expected outcome. Refusals are values; only broken definitions and stores throw. */
export type Result<T, E extends Failure = Failure> =
  { readonly ok: true; readonly value: T } | { readonly ok: false; readonly error: E };

export function ok<T>(value: T): Result<T, never> {
  return { ok: true, value };
}

export function refuse(code: string, message: string): Result<never> {
  return { ok: false, error: { code, message } };
}

/** Gives a result's value, or throws its failure as an `Error` with the same `code`. */
export function unwrap<T>(result: Result<T>): T {
  if (result.ok) return result.value;
  throw Object.assign(new Error(result.error.message), { code: result.error.code });
}
