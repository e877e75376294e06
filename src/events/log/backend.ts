import type { Dialect, Kysely } from "kysely";
import type { Tables } from "./tables.ts";

export type Database = Kysely<Tables>;

/** All that differs between databases. The rest of the log is one code on any Kysely dialect. */
export interface Backend {
  /** Names the store in messages. */
  readonly location: string;
  readonly dialect: Dialect;
  /** Statements that make the database refuse to delete an event, or change it but by archiving. */
  readonly appendOnlyTriggers: readonly string[];
  /** The files that hold the store, which tools must not touch. */
  readonly files: readonly string[];
  /** How often to look for other processes' commits, while anybody is watching. */
  readonly pollMs: number;
  /** Whether there is a store yet. It never creates one. */
  exists(): boolean;
  /** Gives back the space of removed data. */
  compact(db: Database): Promise<void>;
  /** Clears what is left of it in journals. Says false if a reader still needs that. */
  scrub(db: Database): Promise<boolean>;
  /** Sets the database up for use, once it is known to be empty or ours. */
  configure(db: Database): Promise<void>;
  /** A cheap reading that differs whenever another connection has committed. */
  changeCounter(db: Database): Promise<number>;
}
