import {
  accessSync,
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdtempSync,
  rmSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { OWNER_ONLY_FILE } from "../../base/file-modes.ts";

export const IN_MEMORY = ":memory:";

/** Lock waits are the connection's own business, so that they do not block the event loop. */
const NO_WAITING = { timeout: 0 };

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * SQLite reads a database in WAL mode only if it finds, or can make, a `-shm` file beside it. Where
 * it can do neither, a private copy is read, which has no name once it is open and refuses writes.
 */
function openCopy(file: string): Sqlite.Database {
  const folder = mkdtempSync(join(tmpdir(), "teamlog-"));
  try {
    const copy = join(folder, "copy.db");
    for (const suffix of ["", "-wal"].filter((ending) => existsSync(file + ending))) {
      copyFileSync(file + suffix, copy + suffix, constants.COPYFILE_FICLONE);
      chmodSync(copy + suffix, OWNER_ONLY_FILE);
    }
    const db = new Sqlite(copy, NO_WAITING);
    db.pragma("journal_mode = wal");
    db.pragma("query_only = on");
    return db;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function openDatabase(file: string): Sqlite.Database {
  const opensInPlace =
    file === IN_MEMORY ||
    existsSync(`${file}-shm`) ||
    (isWritable(file) && isWritable(dirname(file)));
  return opensInPlace ? new Sqlite(file, NO_WAITING) : openCopy(file);
}
