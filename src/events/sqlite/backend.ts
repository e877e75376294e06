import { resolve } from "node:path";
import { CompiledQuery, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler, sql } from "kysely";
import type { Backend } from "../log/backend.ts";
import { SqliteDriver } from "./driver.ts";
import { prepareFiles, storeFiles } from "./files.ts";

export type Durability = "power" | "process";

const IN_MEMORY = ":memory:";
const SYNCHRONOUS: Record<Durability, string> = { power: "full", process: "normal" };
const DATA_VERSION = CompiledQuery.raw("pragma data_version");

export function sqliteBackend(path: string, durability: Durability): Backend {
  const inMemory = path === IN_MEMORY;
  const location = inMemory ? path : resolve(path);
  return {
    location,
    dialect: {
      createDriver: () => new SqliteDriver(() => (inMemory ? path : prepareFiles(location))),
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
    },
    appendOnlyTriggers: ["update", "delete"].map(
      (change) =>
        `create trigger events_refuse_${change} before ${change} on events
         begin select raise(abort, 'the log is append-only'); end`,
    ),
    files: inMemory ? [] : storeFiles(location),
    async configure(db) {
      await sql`pragma journal_mode = wal`.execute(db);
      await sql`pragma synchronous = ${sql.raw(SYNCHRONOUS[durability])}`.execute(db);
      // On macOS a plain flush stops at the drive's cache. Elsewhere this changes nothing.
      await sql`pragma fullfsync = on`.execute(db);
    },
    async changeCounter(db) {
      const { rows } = await db.executeQuery<{ data_version: number }>(DATA_VERSION);
      return rows[0]?.data_version ?? Number.NaN;
    },
  };
}
