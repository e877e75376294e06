import { setMaxListeners } from "node:events";
import type { Crew } from "../definition/crew.ts";
import type { Host } from "../store/host.ts";
import type { LiveUpdate } from "../store/open-team.ts";

/** One call of `run`, `stream`, `submit` or `resume`. */
export interface Visit {
  readonly host: Host;
  readonly crew: Crew;
  readonly deps: unknown;
  readonly stop: Stop;
  readonly onLive: ((update: LiveUpdate) => void) | undefined;
}

/** Tells a call to give up: its signal has aborted, or its store is closing. */
export class Stop {
  requested: boolean;
  #listener: (() => void) | undefined;
  readonly #host: Host;
  readonly #signal: AbortSignal | undefined;

  constructor(host: Host, signal: AbortSignal | undefined) {
    this.#host = host;
    this.#signal = signal;
    // Any number of runs may share a signal, and Node would warn at the eleventh.
    if (signal) setMaxListeners(0, signal);
    this.requested = signal?.aborted ?? false;
    this.#signal?.addEventListener("abort", this.#request);
    host.onClose.add(this.#request);
  }

  /** Runs the work, and calls the listener if a stop is requested before or during it. */
  async during<T>(listener: () => void, work: () => Promise<T>): Promise<T> {
    this.#listener = listener;
    if (this.requested) listener();
    try {
      return await work();
    } finally {
      this.#listener = undefined;
    }
  }

  dispose(): void {
    this.#signal?.removeEventListener("abort", this.#request);
    this.#host.onClose.delete(this.#request);
  }

  readonly #request = (): void => {
    this.requested = true;
    this.#listener?.();
  };
}
