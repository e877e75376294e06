import type { CompiledQuery } from "kysely";
import type { LogEvent } from "../event.ts";
import type { Database } from "./backend.ts";
import { Indexer } from "./indexer.ts";
import { prepared, withParameters } from "./prepared.ts";
import { ENVELOPE_COLUMNS, type EventRow, type SnapshotRow } from "./tables.ts";

/** An event with the row that stores it. */
export interface Entry {
  readonly event: LogEvent;
  readonly row: EventRow;
}

export interface Append {
  readonly team: string;
  readonly tenant: string;
  /**
   * The position at which the team's log must end. That fixes the `seq` of each of its streams, so
   * one comparison checks every `seq` that the entries name.
   */
  readonly expected: number;
  readonly entries: readonly Entry[];
  /** The state that the entries lead to. */
  readonly snapshot: Omit<SnapshotRow, "team"> | undefined;
  /** When a lease that the entries grant runs out. */
  readonly leaseExpiry: number;
}

const COLUMNS = [...ENVELOPE_COLUMNS, "data"] as const;
const ROWS_PER_INSERT = 32;

interface HeadMove {
  readonly team: string;
  readonly tenant: string;
  readonly from: number;
  readonly to: number;
}

/** Adds events to the log, inside a transaction that the caller holds. */
export class Appender {
  readonly #indexer = new Indexer();
  /** One compiled insert for each number of rows. */
  readonly #inserts: CompiledQuery[] = [];

  readonly #addTeam = prepared<HeadMove>((db, arg) =>
    db
      .insertInto("teams")
      .values({ id: arg("team"), tenant: arg("tenant"), position: arg("to") })
      .onConflict((conflict) => conflict.doNothing()),
  );

  readonly #moveHead = prepared<HeadMove>((db, arg) =>
    db
      .updateTable("teams")
      .set({ position: arg("to") })
      .where("id", "=", arg("team"))
      .where("position", "=", arg("from")),
  );

  readonly #saveSnapshot = prepared<SnapshotRow>((db, arg) => {
    const content = { version: arg("version"), state: arg("state") };
    return db
      .insertInto("snapshots")
      .values({ team: arg("team"), ...content })
      .onConflict((conflict) => conflict.column("team").doUpdateSet(content));
  });

  /** Writes all the entries, or none if the log has moved on. Says whether it wrote. */
  async append(db: Database, append: Append): Promise<boolean> {
    const { team, tenant, expected, entries, snapshot, leaseExpiry } = append;
    // Moving the head both checks the expectation and takes the team's write lock.
    const move = { team, tenant, from: expected, to: expected + entries.length };
    const moved = await (expected === 0 ? this.#addTeam(db, move) : this.#moveHead(db, move));
    if (moved.numAffectedRows === 0n) return false;

    for (let start = 0; start < entries.length; start += ROWS_PER_INSERT) {
      await db.executeQuery(this.#insert(db, entries.slice(start, start + ROWS_PER_INSERT)));
    }
    for (const { event } of entries) {
      const indexing = this.#indexer.index(db, tenant, event, leaseExpiry);
      if (indexing) await indexing;
    }
    if (snapshot) await this.#saveSnapshot(db, { team, ...snapshot });
    return true;
  }

  #insert(db: Database, entries: readonly Entry[]): CompiledQuery {
    const compiled = this.#inserts[entries.length] ?? compileInsert(db, entries.length);
    this.#inserts[entries.length] = compiled;
    const parameters: unknown[] = [];
    for (const { row } of entries) for (const column of COLUMNS) parameters.push(row[column]);
    return withParameters(compiled, parameters);
  }
}

/** Kysely orders parameters as a row orders its fields. */
function compileInsert(db: Database, rows: number): CompiledQuery {
  const row = Object.fromEntries(COLUMNS.map((column) => [column, ""]));
  return db.insertInto("events").values(Array(rows).fill(row)).compile();
}
