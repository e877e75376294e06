import type { Failure } from "../../base/result.ts";

/** One model request or tool call in flight. It can be cut off whether or not the callee listens. */
export class Activity {
  /** Why it was cut off. */
  reason: Failure | undefined;
  #stopWaiting: ((value: undefined) => void) | undefined;
  /** Made only for a callee that asks for it: it costs as much as the rest of a quick call. */
  #controller: AbortController | undefined;

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.reason) this.#abortSignal(this.reason);
    return this.#controller.signal;
  }

  cut(reason: Failure): void {
    if (this.reason) return;
    this.reason = reason;
    this.#stopWaiting?.(undefined);
    this.#abortSignal(reason);
  }

  /** The work's value, or undefined as soon as the activity is cut off. One race at a time. */
  race<T>(work: Promise<T>): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      this.#stopWaiting = resolve;
      work.then(resolve, reject);
      if (this.reason) resolve(undefined);
    });
  }

  #abortSignal({ message }: Failure): void {
    this.#controller?.abort(new DOMException(message, "AbortError"));
  }
}
