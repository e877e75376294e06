import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { StoreError } from "../../base/errors.ts";
import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER } from "../../base/file-modes.ts";
import { ok, type Result, refuse } from "../../base/result.ts";
import { messageOf } from "../../base/text.ts";
import type { Log } from "../../events/log/log.ts";
import type { AuditFailure } from "./access.ts";
import { exportPages, Overtaken } from "./export.ts";
import { checkExport } from "./export-check.ts";
import type { TeamHead } from "./heads.ts";

async function flush(path: string): Promise<void> {
  const handle = await open(path, "r");
  await handle.sync().finally(() => handle.close());
}

async function* exportText(log: Log, { team, position }: TeamHead): AsyncGenerator<string> {
  for await (const lines of exportPages(log, team, position)) yield lines.join("");
}

/**
 * Saves a team up to a head, and gives the file's name once it is on disk and has been read back whole.
 * Gives none if another archiving came first.
 */
export async function saveArchive(
  log: Log,
  head: TeamHead,
  folder: string,
): Promise<Result<string | undefined, AuditFailure>> {
  // The hash is in the name, so that a file is only ever replaced by the same history.
  const name = `${head.team}-${head.position}-${head.hash.slice(0, 16)}.jsonl`;
  const partial = join(folder, `${name}.${log.runtime.randomInt(2 ** 32)}.partial`);
  try {
    await mkdir(folder, { recursive: true, mode: OWNER_ONLY_FOLDER });
    await pipeline(exportText(log, head), createWriteStream(partial, { mode: OWNER_ONLY_FILE }));
    await flush(partial);
    const readBack = await checkExport(createReadStream(partial), { head: [head] });
    if (!readBack.ok) return readBack;
    await rename(partial, join(folder, name));
    // Windows cannot open a folder, and does not need to.
    if (process.platform !== "win32") await flush(folder);
    return ok(name);
  } catch (thrown) {
    if (thrown instanceof Overtaken) return ok(undefined);
    if (thrown instanceof StoreError) throw thrown;
    return refuse(
      "archive_unwritable",
      `The archive of team ${head.team} cannot be written to ${folder}: ${messageOf(thrown)}. Its data stays in the store.`,
    );
  } finally {
    await rm(partial, { force: true }).catch(() => undefined);
  }
}
