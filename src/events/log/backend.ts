import type { Dialect, Kysely } from "kysely";
import type { Tables } from "./tables.ts";

export type Database = Kysely<Tables>;

/** All that differs between databases. The rest of the log is one code on any Kysely dialect. */
export interface Backend {
  /** Names the store in messages. */
  readonly location: string;
  readonly dialect: Dialect;
  /** Statements that make the database refuse to update or delete an event. */
  readonly appendOnlyTriggers: readonly string[];
  /** The files that hold the store, which tools must not touch. */
  readonly files: readonly string[];
  /** Sets the database up for use, once it is known to be empty or ours. */
  configure(db: Database): Promise<void>;
  /** A cheap reading that differs whenever another connection has committed. */
  changeCounter(db: Database): Promise<number>;
}
