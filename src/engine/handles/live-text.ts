/** Live text is not stored, so a stream keeps the latest of it for readers that lag. */
import type { LiveItem, LiveUpdate } from "../store/open-team.ts";

const UPDATES_KEPT = 10_000;

export class LiveBuffer {
  /** How many updates have been dropped from the front. */
  dropped = 0;
  /** The latest request that lost an update. */
  lastDamagedRequest = 0;
  #updates: LiveUpdate[] = [];

  add(update: LiveUpdate): void {
    if (this.#updates.push(update) < 2 * UPDATES_KEPT) return;
    for (const lost of this.#updates.splice(0, UPDATES_KEPT)) {
      this.lastDamagedRequest = Math.max(this.lastDamagedRequest, lost.request);
    }
    this.dropped += UPDATES_KEPT;
  }

  at(index: number): LiveUpdate | undefined {
    return this.#updates[index - this.dropped];
  }
}

/** One reader's place in the buffer. It gets the text of an attempt whole, or has it withdrawn. */
export class LiveCursor {
  readonly #buffer: LiveBuffer;
  /** By thread: the attempts of which this reader has had some text. */
  readonly #begun = new Map<string, LiveItem>();
  #index = 0;
  #skipUpTo = 0;

  constructor(buffer: LiveBuffer) {
    this.#buffer = buffer;
  }

  /** The waiting items of requests up to a position. Text must never come before its request. */
  *take(position: number): Generator<LiveItem> {
    for (;;) {
      if (this.#index < this.#buffer.dropped) {
        this.#index = this.#buffer.dropped;
        this.#skipUpTo = this.#buffer.lastDamagedRequest;
        for (const { member, thread } of this.#begun.values())
          yield { kind: "reset", member, thread };
        this.#begun.clear();
        continue;
      }
      const update = this.#buffer.at(this.#index);
      if (update === undefined || update.request > position) return;
      this.#index += 1;
      if (update.request <= this.#skipUpTo) continue;
      this.#begun.set(update.item.thread, update.item);
      yield update.item;
    }
  }

  /** The thread's attempt is over, so there is nothing of it left to withdraw. */
  closeAttempt(thread: string): void {
    this.#begun.delete(thread);
  }
}
