import { KEPT_OF_TEAM, KEPT_OF_THREAD } from "../../events/archive-events.ts";
import type { LogEvent } from "../../events/event.ts";

/** Holds each event without data against the event that must come later and say that it was archived. */
export class Removals {
  /** By stream: the first event without data that nothing has explained so far. */
  readonly #unexplained = new Map<string, number>();

  /** The threads that have data which archiving would have removed. */
  readonly #intact = new Set<string>();

  /** The first that is unexplained, once the log has ended. */
  get first(): number | undefined {
    const [first] = this.#unexplained.values();
    return first;
  }

  /** Gives the position of an event without data, as soon as nothing can explain it any more. */
  see(event: LogEvent): number | undefined {
    const unexplained = this.#unexplained;
    if (event.type === "archived") return this.#seeRemoval(event);
    if (event.stream !== event.team && !KEPT_OF_THREAD.has(event.type))
      this.#intact.add(event.stream);
    if (unexplained.size === 0) return undefined;
    if (event.type === "team_archived") unexplained.clear();
    if (event.type === "threads_archived")
      for (const thread of event.data.threads) unexplained.delete(thread);

    // A team or a thread is archived whole, so data after a removal shows that it was no archiving.
    if (KEPT_OF_TEAM.has(event.type)) return undefined;
    return (
      unexplained.get(event.team) ??
      (KEPT_OF_THREAD.has(event.type) ? undefined : unexplained.get(event.stream))
    );
  }

  #seeRemoval({ team, stream, position, data }: LogEvent<"archived">): number | undefined {
    const isWholeTeam = stream === team || this.#unexplained.has(team);
    if ((isWholeTeam ? KEPT_OF_TEAM : KEPT_OF_THREAD).has(data.type)) return position;
    if (this.#intact.has(stream)) return position;
    const owner = isWholeTeam ? team : stream;
    if (!this.#unexplained.has(owner)) this.#unexplained.set(owner, position);
    return undefined;
  }
}
