import { setTimeout as realSleep } from "node:timers/promises";
import type { Chooser } from "./choices.ts";
import { VirtualClock } from "./clock.ts";

/** How long each action takes on the virtual clock. */
const STEP_MS = 10;
const MOST_STEPS = 50_000;
/** Longer than any pause between attempts at a request, and than a lease. */
const LONGEST_IDLE_MS = 70_000;
/** While a call hangs, its own time-out must get the chance to end it. */
const LONGEST_HANG_MS = 2 * 60 * 60 * 1_000;
/** How long user code may wait on real I/O before it counts as hanging. */
const REAL_PATIENCE_MS = 1_000;
const PATIENCE_BESIDE_A_SLEEPER_MS = 50;

/** Called from a microtask, a tick runs only once no microtask is left, and costs no turn of the event loop. */
function drainMicrotasks(): Promise<void> {
  return new Promise((resolve) => process.nextTick(resolve));
}

interface Action {
  readonly run: () => void;
}

/** A call into user code that has not returned. */
interface Running {
  /** Whether the engine still waits for it. */
  readonly isAwaited: () => boolean;
  isHanging: boolean;
}

/** The history could not be brought to an end. */
export class Stuck extends Error {}

/** Lets one thing happen at a time, in the order that a chooser picks, on a virtual clock. */
export class World {
  readonly clock = new VirtualClock();
  readonly #chooser: Chooser;
  readonly #waiting: Action[] = [];
  readonly #running = new Set<Running>();
  readonly #onQuiet: Array<() => void> = [];
  #sleepers = 0;
  #lastActionAt = this.clock.now;
  #lastHangAt = this.clock.now;

  constructor(chooser: Chooser) {
    this.#chooser = chooser;
  }

  schedule(run: () => void): void {
    this.#waiting.push({ run });
  }

  yield(): Promise<void> {
    return new Promise((resolve) => this.schedule(resolve));
  }

  async sleep(delayMs: number): Promise<void> {
    this.#sleepers += 1;
    await new Promise<void>((resolve) => this.clock.after(delayMs, resolve));
    this.#sleepers -= 1;
  }

  /** Runs user code, which may wait on things that the world cannot see. */
  async track<T>(isAwaited: () => boolean, work: () => T): Promise<Awaited<T>> {
    const running = { isAwaited, isHanging: false };
    this.#running.add(running);
    try {
      return await work();
    } finally {
      this.#running.delete(running);
    }
  }

  /** Resolves when no action is waiting. */
  quiet(): Promise<void> {
    return new Promise((resolve) => this.#onQuiet.push(resolve));
  }

  /** Plays until `isOver`. `onStep` is called between actions, when all that the last one began has settled. */
  async play(isOver: () => boolean, onStep: (step: number) => Promise<void>): Promise<void> {
    await drainMicrotasks();
    for (let step = 0; !isOver(); await drainMicrotasks()) {
      if (this.#waiting.length === 0) {
        await this.#idle();
        continue;
      }
      if (step >= MOST_STEPS) throw new Stuck(`it is still going after ${MOST_STEPS} steps`);
      const [action] = this.#waiting.splice(await this.#chooser.pick([...this.#waiting]), 1);
      action?.run();
      await drainMicrotasks();
      await onStep(step++);
      const stepEnd = this.clock.now + STEP_MS;
      this.#lastActionAt = stepEnd;
      while (this.clock.ringNext(stepEnd)) await drainMicrotasks();
    }
  }

  async #idle(): Promise<void> {
    if (await this.#waitForRealWork()) return;
    // A tool that has begun runs to its end before anybody looks at what it did.
    const resolve = this.#sleepers === 0 ? this.#onQuiet.shift() : undefined;
    if (resolve) return resolve();
    if (this.#sleepers > 0 || [...this.#running].some(({ isAwaited }) => isAwaited()))
      this.#lastHangAt = this.clock.now;
    const limit = Math.min(
      Math.max(this.#lastActionAt, this.#lastHangAt) + LONGEST_IDLE_MS,
      this.#lastActionAt + LONGEST_HANG_MS,
    );
    const hasRung = this.clock.ringNext(limit);
    if (hasRung || (this.#sleepers > 0 && this.clock.now < this.#lastActionAt + LONGEST_HANG_MS))
      return;
    // What is left of a sleep that has outlasted its job is not waited for.
    if (this.#sleepers > 0 && this.#onQuiet.length > 0) return this.#onQuiet.shift()?.();
    throw new Stuck(
      this.clock.now < this.#lastActionAt + LONGEST_HANG_MS
        ? "nothing more happens"
        : "nothing has happened for two virtual hours",
    );
  }

  /** Says whether user code that was waiting on real I/O has moved. */
  async #waitForRealWork(): Promise<boolean> {
    const suspects = [...this.#running].filter(
      ({ isAwaited, isHanging }) => !isHanging && isAwaited(),
    );
    const sleepers = this.#sleepers;
    if (suspects.length === 0 || this.#running.size <= sleepers) return false;
    // Beside a sleeper, a call is more likely to be waiting for a lock that the sleeper holds.
    const patienceMs = sleepers > 0 ? PATIENCE_BESIDE_A_SLEEPER_MS : REAL_PATIENCE_MS;
    for (let waitedMs = 0; waitedMs < patienceMs; waitedMs += 1) {
      await realSleep(1);
      if (
        this.#waiting.length > 0 ||
        this.#sleepers !== sleepers ||
        suspects.some((call) => !this.#running.has(call))
      )
        return true;
    }
    for (const call of suspects) call.isHanging = true;
    return false;
  }
}
