import { Kysely } from "kysely";
import { StoreError } from "../../base/errors.ts";
import type { Runtime } from "../../base/runtime.ts";
import { messageOf } from "../../base/text.ts";
import { Appender } from "./appender.ts";
import type { Backend, Database } from "./backend.ts";
import { migrate } from "./format.ts";
import { GroupCommit, type Transact } from "./group-commit.ts";
import { Heartbeats } from "./heartbeats.ts";
import { Hints } from "./hints.ts";
import { Reader, readStatements } from "./reader.ts";

/** The append-only log in one database. It connects at first use, and fails only by `StoreError`. */
export class Log {
  readonly backend: Backend;
  readonly runtime: Runtime;
  readonly appender: Appender;
  readonly commits: GroupCommit;
  readonly hints: Hints;
  readonly heartbeats: Heartbeats;
  readonly #db: Database;
  readonly #statements = readStatements();
  #opening: Promise<Reader> | undefined;
  #closed = false;

  constructor(backend: Backend, runtime: Runtime, leaseMs: number) {
    this.backend = backend;
    this.runtime = runtime;
    this.#db = new Kysely({ dialect: backend.dialect });
    this.appender = new Appender(runtime, leaseMs);
    this.commits = new GroupCommit(runtime, this.#transact);
    this.hints = new Hints(runtime, () => this.read(({ db }) => backend.changeCounter(db)));
    this.heartbeats = new Heartbeats(runtime, leaseMs, this.#transact);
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

  async close(): Promise<void> {
    await this.commits.idle();
    if (this.#closed) return;
    this.#closed = true;
    this.hints.notifyAll();
    await this.#db.destroy();
  }

  closedError(): StoreError {
    const message = `The store at ${this.backend.location} is closed. Open a new one to go on.`;
    return new StoreError("store_closed", message);
  }

  readonly #transact: Transact = (work) =>
    this.read(({ db }) =>
      db.transaction().execute((transaction) => work(new Reader(transaction, this.#statements))),
    );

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
