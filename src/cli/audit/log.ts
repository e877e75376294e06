import { concat, EMPTY, filter, from, map, mergeAll, take, takeLast } from "rxjs";
import { eventPages } from "../../engine/audit/scan.ts";
import type { LogEvent } from "../../events/event.ts";
import { pages$ } from "../../projections/follow.ts";
import { chooseTeam, type Flags, withExistingStore } from "../locate.ts";
import { jsonLine, print, wantsJson } from "../terminal.ts";
import { EventLines } from "./event-lines.ts";
import { type FilterFlags, logFilter } from "./log-filter.ts";

interface LogFlags extends Flags, FilterFlags {
  readonly follow?: boolean;
  readonly after?: number;
  readonly limit?: number;
  readonly last?: number;
}

export function log(flags: LogFlags): Promise<void> {
  return withExistingStore(flags, async ({ host }) => {
    const fullId = [flags.job, flags.thread].find((id) => id?.includes("-"));
    const team = await chooseTeam(host, flags.team ?? fullId);
    const { end, members, counts } = await host.withTeam(team, ({ session }) =>
      session.view((state) => ({
        end: state.head.position,
        members: Object.keys(state.team.members),
        counts: { ...state.team.counts },
      })),
    );
    const { after = 0, limit = Number.POSITIVE_INFINITY, last } = flags;
    const passes = logFilter(flags, { id: team, members, counts });
    const lines = new EventLines(end, members);
    const asJson = wantsJson(flags);

    /** The narrator sees the events that are filtered out too: they name the tools of later results. */
    function entryFor(event: LogEvent): { event: LogEvent; told: string } | undefined {
      if (passes(event)) return { event, told: asJson ? "" : lines.narrator.tell(event) };
      lines.narrator.see(event);
      return undefined;
    }

    const past = from(eventPages(host.log, team, after, end)).pipe(
      mergeAll(),
      map(entryFor),
      filter(Boolean),
    );
    const following = { log: host.log, team, keepsProcessAlive: true };
    const future = flags.follow
      ? pages$(following, Math.max(after, end)).pipe(mergeAll(), map(entryFor), filter(Boolean))
      : EMPTY;
    await concat(last === undefined ? past : past.pipe(takeLast(last)), future)
      .pipe(take(limit))
      .forEach(({ event, told }) => {
        print(...(asJson ? [jsonLine(event)] : lines.of(event, told)));
      });
  });
}
