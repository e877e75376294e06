import type { Runtime, Timer } from "../../base/runtime.ts";
import { Store } from "../../engine/store/store.ts";
import { Log } from "../../events/log/log.ts";
import type { Storage } from "../../events/log/storage.ts";
import type { Draw } from "./choices.ts";
import type { World } from "./world.ts";

/** Short, so that waiting one out takes few steps. */
export const LEASE_MS = 1_000;

/** One operating-system process: the real engine, on a runtime that can be frozen or killed. */
export class SimulatedProcess implements Runtime {
  readonly store: Store;
  readonly randomInt: Draw;
  readonly #world: World;
  readonly #onCommit: (process: SimulatedProcess) => void;
  readonly #held: Array<() => void> = [];
  #state: "running" | "frozen" | "dead" = "running";

  constructor(
    world: World,
    storage: Storage,
    draw: Draw,
    onCommit: (process: SimulatedProcess) => void,
  ) {
    this.#world = world;
    this.#onCommit = onCommit;
    this.randomInt = draw;
    this.store = new Store(new Log(storage, this, LEASE_MS));
  }

  get isAlive(): boolean {
    return this.#state !== "dead";
  }

  now(): number {
    return this.#world.clock.now;
  }

  after(delayMs: number, action: () => void): Timer {
    let isCancelled = false;
    const timer = this.#world.clock.after(delayMs, () => this.#run(() => isCancelled || action()));
    const cancel = (): void => {
      isCancelled = true;
      timer.cancel();
    };
    return { cancel, restart: timer.restart, keepAlive: timer.keepAlive };
  }

  afterTick(action: () => void): void {
    this.#schedule(() => {
      this.#onCommit(this);
      action();
    });
  }

  /** Resolves when the world picks it, and never if the process dies first. */
  yield(): Promise<void> {
    return new Promise((resolve) => this.#schedule(resolve));
  }

  kill(): void {
    this.#state = "dead";
  }

  freeze(): void {
    this.#state = "frozen";
  }

  thaw(): void {
    this.#state = "running";
    for (const action of this.#held.splice(0)) this.#schedule(action);
  }

  #schedule(action: () => void): void {
    this.#world.schedule(() => this.#run(action));
  }

  #run(action: () => void): void {
    if (this.#state === "running") action();
    else if (this.#state === "frozen") this.#held.push(action);
  }
}
