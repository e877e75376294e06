import { randomInt } from "node:crypto";

/** The longest delay that Node's timers can wait. */
export const MAX_DELAY_MS = 2 ** 31 - 1;

export interface Timer {
  cancel(): void;
  /** Starts the wait afresh. */
  restart(): void;
  /** Whether the timer keeps the process alive. It does unless told otherwise. */
  keepAlive(alive: boolean): void;
}

/** The engine's one source of time, chance and scheduling. What it yields is recorded in events. */
export interface Runtime {
  now(): number;
  /** A whole number from 0 up to, but not including, `bound`. */
  randomInt(bound: number): number;
  after(delayMs: number, action: () => void): Timer;
  /** Runs the action once all the work of this tick is done. */
  afterTick(action: () => void): void;
}

class SystemTimer implements Timer {
  readonly #timeout: NodeJS.Timeout;

  constructor(delayMs: number, action: () => void) {
    this.#timeout = setTimeout(action, delayMs);
  }

  cancel(): void {
    clearTimeout(this.#timeout);
  }

  restart(): void {
    this.#timeout.refresh();
  }

  keepAlive(alive: boolean): void {
    if (alive) this.#timeout.ref();
    else this.#timeout.unref();
  }
}

export const systemRuntime: Runtime = {
  now: () => Date.now(),
  randomInt: (bound) => randomInt(bound),
  after: (delayMs, action) => new SystemTimer(delayMs, action),
  afterTick: (action) => setImmediate(action),
};
