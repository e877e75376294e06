import { from, type Observable } from "rxjs";
import { Bell } from "../../base/bell.ts";
import type { LogEvent } from "../../events/event.ts";
import { teamOf } from "../../events/ids.ts";
import type { Log } from "../../events/log/log.ts";
import { PAGE_SIZE } from "../../events/log/reader.ts";
import type { Accepted } from "../jobs/take-input.ts";
import type { LiveItem, LiveUpdate } from "../store/open-team.ts";
import { LiveBuffer, LiveCursor } from "./live-text.ts";

export type StreamItem = { readonly kind: "event"; readonly event: LogEvent } | LiveItem;

/** A job as it happens. Each reader gets all of its events, whenever it starts and however slow it is. */
export interface Streamed<Result> extends AsyncIterable<StreamItem> {
  readonly items$: Observable<StreamItem>;
  readonly result: Promise<Result>;
}

type Source = Accepted & { readonly log: Log };

export interface Progress {
  onAccepted(log: Log, accepted: Accepted): void;
  onLive(update: LiveUpdate): void;
  onEnd(position: number): void;
}

/** Readers pull events from the log by cursor, so the run never waits for them. */
export class RunStream<Result> implements Streamed<Result> {
  readonly result: Promise<Result>;
  readonly #live = new LiveBuffer();
  readonly #readers = new Set<Bell>();
  #source: Source | undefined;
  /** Where the log stood when the call ended. A later `resume` is not part of this stream. */
  #end = Number.POSITIVE_INFINITY;
  #over = false;

  constructor(start: (progress: Progress) => Promise<Result>) {
    let stopWatching: (() => void) | undefined;
    this.result = start({
      onEnd: (position) => {
        this.#end = position;
      },
      onAccepted: (log, accepted) => {
        this.#source = { log, ...accepted };
        const watcher = { hint: () => this.#wakeReaders(), keepsProcessAlive: false };
        stopWatching = log.hints.watch(teamOf(accepted.job), watcher);
        this.#wakeReaders();
      },
      onLive: (update) => {
        this.#live.add(update);
        this.#wakeReaders();
      },
    });
    const finish = (): void => {
      this.#over = true;
      stopWatching?.();
      this.#wakeReaders();
    };
    // This also keeps a failure that only the iterator meets from counting as unhandled.
    this.result.then(finish, finish);
  }

  get items$(): Observable<StreamItem> {
    return from<AsyncIterable<StreamItem>>(this);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<StreamItem> {
    const bell = new Bell();
    this.#readers.add(bell);
    try {
      while (this.#source === undefined && !this.#over) await bell.wait();
      if (this.#source) yield* this.#read(this.#source, bell);
      await this.result;
    } finally {
      this.#readers.delete(bell);
    }
  }

  async *#read({ log, job, after }: Source, bell: Bell): AsyncGenerator<StreamItem> {
    const live = new LiveCursor(this.#live);
    let position = after;
    for (let last = false; !last; ) {
      const wasOver = this.#over;
      const page = await log.read((reader) => reader.events(teamOf(job), position));
      for (const event of page) {
        if (event.position > this.#end) break;
        yield* live.take(position);
        position = event.position;
        if (event.type === "model_response" || event.type === "model_failed")
          live.closeAttempt(event.stream);
        if (event.job === job) yield { kind: "event", event };
      }
      yield* live.take(position);
      const caughtUp = page.length < PAGE_SIZE || position >= this.#end;
      last = wasOver && caughtUp;
      if (caughtUp && !last) await bell.wait();
    }
  }

  #wakeReaders(): void {
    for (const bell of this.#readers) bell.ring();
  }
}
