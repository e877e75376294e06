import { Kysely } from "kysely";
import { StoreError } from "../../base/errors.ts";
import { messageOf } from "../../base/text.ts";
import { Appender } from "./appender.ts";
import type { Backend, Database } from "./backend.ts";
import { migrate } from "./format.ts";
import { Reader, readStatements } from "./reader.ts";

/** One database and its compiled statements. It connects at first use, and fails only by `StoreError`. */
export class Storage {
  readonly backend: Backend;
  readonly appender = new Appender();
  readonly #db: Database;
  readonly #statements = readStatements();
  #opening: Promise<Reader> | undefined;
  #closed = false;

  constructor(backend: Backend) {
    this.backend = backend;
    this.#db = new Kysely({ dialect: backend.dialect });
  }

  get closed(): boolean {
    return this.#closed;
  }

  async read<T>(work: (reader: Reader) => Promise<T>): Promise<T> {
    try {
      if (this.#closed) throw this.closedError();
      this.#opening ??= this.#open();
      return await work(await this.#opening);
    } catch (error) {
      throw this.#explain(error);
    }
  }

  /** Holds the write lock for the work, and commits all of it or none. */
  readonly transact = <T>(work: (transaction: Reader) => Promise<T>): Promise<T> =>
    this.read(({ db }) =>
      db.transaction().execute((transaction) => work(new Reader(transaction, this.#statements))),
    );

  async close(): Promise<void> {
    this.#closed = true;
    await this.#db.destroy();
  }

  closedError(): StoreError {
    const message = `The store at ${this.backend.location} is closed. Open a new one to go on.`;
    return new StoreError("store_closed", message);
  }

  async #open(): Promise<Reader> {
    try {
      await migrate(this.#db, this.backend);
      return new Reader(this.#db, this.#statements);
    } catch (error) {
      // The cause may be repaired, so the next use tries again.
      this.#opening = undefined;
      throw error;
    }
  }

  #explain(cause: unknown): StoreError {
    if (cause instanceof StoreError) return cause;
    if (this.#closed) return this.closedError();
    return new StoreError(
      "store_unavailable",
      `The store at ${this.backend.location} cannot be used: ${messageOf(cause)}. Check its path, its permissions and the free disk space, then try again; what was recorded is kept.`,
      { cause },
    );
  }
}
