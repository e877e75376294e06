import type { LogEvent } from "../../events/event.ts";
import { BadEvent } from "../../events/log/bad-event.ts";
import type { Log } from "../../events/log/log.ts";
import type { Reader } from "../../events/log/reader.ts";
import type { State } from "../../reducers/state.ts";
import type { TeamHead } from "./heads.ts";
import { HistoryCheck } from "./history-check.ts";
import { IndexCheck } from "./index-check.ts";
import { archivingAfter, rowPages } from "./scan.ts";

/** By team: how many rows of `jobs` and `threads` there are. Neither is indexed by team, so all are counted at once. */
export async function countIndexRows(
  { db }: Reader,
  team: string | undefined,
): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  for (const table of ["jobs", "threads"] as const) {
    const all = db
      .selectFrom(table)
      .select(({ fn }) => ["team", fn.countAll<number>().as("rows")])
      .groupBy("team");
    for (const row of await (team === undefined ? all : all.where("team", "=", team)).execute()) {
      counts.set(row.team, (counts.get(row.team) ?? 0) + Number(row.rows));
    }
  }
  return counts;
}

export interface TeamCheck {
  readonly team: string;
  readonly keptHeads: readonly TeamHead[];
  /** As counted before the check began. */
  readonly indexRows: number;
  /** Sees each event that has passed, with the state after it. */
  readonly onEvent?: (event: LogEvent, state: State) => void;
  readonly onPage?: (position: number) => void;
}

/** Checks a team's chain, invariants and stored projections. The first bad event throws. */
export async function checkStoredTeam(
  log: Log,
  { team, keptHeads, indexRows, onEvent, onPage }: TeamCheck,
): Promise<TeamHead> {
  const stored = await log.read(async (reader) => ({
    snapshot: await reader.snapshot(team),
    team: await reader.team(team),
    indexRows,
  }));
  const history = new HistoryCheck(team, keptHeads);
  const indexes = new IndexCheck(stored);
  for await (const rows of rowPages(log, team)) {
    for (const row of rows) {
      const event = history.add(row);
      indexes.see(event, history.state);
      onEvent?.(event, history.state);
    }
    await log.read((reader) => indexes.lookUp(reader));
    onPage?.(history.head.position);
  }
  history.finish(stored.team?.position ?? 0);
  await log.read((reader) => indexes.finish(reader, history.state));
  return history.head;
}

/** As `checkStoredTeam`, for a store in use: data that is archived under a check would look like damage. */
export async function verifyTeam(log: Log, check: TeamCheck, since: number): Promise<TeamHead> {
  try {
    return await checkStoredTeam(log, check);
  } catch (thrown) {
    if (!(thrown instanceof BadEvent)) throw thrown;
    const { team } = check;
    const archiving = await archivingAfter(log, team, since);
    if (archiving === undefined) throw thrown;
    const indexRows = (await log.read((reader) => countIndexRows(reader, team))).get(team) ?? 0;
    return verifyTeam(log, { ...check, indexRows }, archiving);
  }
}
