import type { Timer } from "../../base/runtime.ts";

/** Every history begins at the same moment. */
const START = Date.UTC(2030, 0, 1);

interface Alarm {
  dueAt: number;
  readonly action: () => void;
}

export class VirtualClock {
  now = START;
  /** In the order in which they were set, which settles ties. */
  readonly #alarms = new Set<Alarm>();

  after(delayMs: number, action: () => void): Timer {
    const alarm = { dueAt: this.now + delayMs, action };
    let isCancelled = false;
    this.#alarms.add(alarm);
    return {
      cancel: () => {
        isCancelled = true;
        this.#alarms.delete(alarm);
      },
      restart: () => {
        alarm.dueAt = this.now + delayMs;
        if (!isCancelled) this.#alarms.add(alarm);
      },
      keepAlive: () => undefined,
    };
  }

  /** Moves to the next alarm and rings it; or, if none is due by the limit, to the limit. Says which. */
  ringNext(limit: number): boolean {
    let next: Alarm | undefined;
    for (const alarm of this.#alarms) {
      if (alarm.dueAt <= limit && (next === undefined || alarm.dueAt < next.dueAt)) next = alarm;
    }
    this.now = Math.max(this.now, next?.dueAt ?? limit);
    if (next === undefined) return false;
    this.#alarms.delete(next);
    next.action();
    return true;
  }
}
