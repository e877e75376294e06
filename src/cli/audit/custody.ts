/** The commands that vouch for a history, and move it in and out of a store. */

import { existsSync } from "node:fs";
import { open, readFile, rm, writeFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import colors from "picocolors";
import { OWNER_ONLY_FILE } from "../../base/file-modes.ts";
import { type Result, unwrap } from "../../base/result.ts";
import { messageOf, oneLine, plural, quote } from "../../base/text.ts";
import { type Archived, archive } from "../../engine/audit/archive.ts";
import { exportLog } from "../../engine/audit/export.ts";
import { heads, NO_HEADS } from "../../engine/audit/heads.ts";
import { importLog } from "../../engine/audit/import.ts";
import type { Lines } from "../../engine/audit/lines.ts";
import { type Verified, verify } from "../../engine/audit/verify.ts";
import {
  chooseTeam,
  chooseTeamIfGiven,
  type Flags,
  storePath,
  withExistingStore,
  withStore,
} from "../locate.ts";
import {
  escapeControls,
  jsonLine,
  print,
  show,
  UsageError,
  wantsJson,
  withProgress,
} from "../terminal.ts";
import { parseTime } from "../time.ts";

async function openExport(file: string): Promise<Lines> {
  if (file === "-") return process.stdin;
  const handle = await open(file).catch((error) => {
    throw new Error(
      `${quote(file)} cannot be read (${messageOf(error)}). Give the path of an export.`,
    );
  });
  if (!(await handle.stat()).isDirectory()) return handle.createReadStream();
  await handle.close();
  throw new UsageError(`${quote(file)} is a folder. Give an export file, or a store with --store.`);
}

async function readHead(given: string | undefined): Promise<string | undefined> {
  if (given === undefined) return undefined;
  const head = existsSync(given) ? await readFile(given, "utf8") : given;
  if (heads.safeParse(head).success) return head;
  throw new UsageError(
    `--head ${quote(given)} is neither a head (team:position:hash) nor a file that holds one.`,
  );
}

function saveHead(file: string, head: string): Promise<void> {
  return writeFile(file, `${head.replaceAll(",", "\n")}\n`).catch((error) => {
    throw new Error(
      `The log is whole, but its head cannot be saved (${messageOf(error)}). Give another path.`,
    );
  });
}

/** A program that reads JSON is told the failure too, with its place. */
function settle<T>(flags: Flags, result: Result<T>): T {
  if (!result.ok && wantsJson(flags)) print(jsonLine({ error: result.error }));
  return unwrap(result);
}

function verifiedText({ events, head }: Verified, wasGivenHead: boolean): string[] {
  const teams = head === NO_HEADS ? 0 : head.split(",").length;
  const against = wasGivenHead ? ", and agree with the given head" : "";
  const summary = `${colors.green("✓")} ${plural(events, "event")} of ${plural(teams, "team")} are whole${against}.`;
  if (teams === 1)
    return [summary, "Keep this head elsewhere, and give it to --head next time:", head];
  return [summary, "To catch a cut-off or rewritten log later, keep the head: --save-head <file>."];
}

export async function verifyCommand(
  file: string | undefined,
  flags: Flags & { readonly head?: string; readonly saveHead?: string },
): Promise<void> {
  if (file !== undefined && (flags.store ?? flags.team) !== undefined)
    throw new UsageError("An export holds one team. Give it without --store and --team.");
  const head = await readHead(flags.head);
  const result = await withProgress("Verifying", async (onProgress) => {
    if (file !== undefined) return verify(await openExport(file), { head, onProgress });
    return withExistingStore(flags, async (store) =>
      verify(store, { team: await chooseTeamIfGiven(store.host, flags.team), head, onProgress }),
    );
  });
  const verified = settle(flags, result);
  if (flags.saveHead !== undefined) await saveHead(flags.saveHead, verified.head);
  show(flags, verified, () =>
    verifiedText(verified, head !== undefined).slice(0, flags.saveHead ? 1 : undefined),
  );
}

/** Writing each line by itself would cost a system call for each. */
async function* inChunks(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let chunk = "";
  for await (const line of lines) {
    chunk += line;
    if (chunk.length < 65_536) continue;
    yield escapeControls(chunk);
    chunk = "";
  }
  yield escapeControls(chunk);
}

export function exportCommand(flags: Flags & { readonly out?: string }): Promise<void> {
  return withExistingStore(flags, async (store) => {
    const { out } = flags;
    const team = await chooseTeam(store.host, flags.team);
    const write = (to: NodeJS.WritableStream) =>
      withProgress("Exporting", (onProgress) =>
        pipeline(exportLog(store, { team, onProgress }), inChunks, to),
      );
    if (out === undefined) return write(process.stdout);

    const handle = await open(out, "wx", OWNER_ONLY_FILE).catch((error) => {
      throw new Error(
        `${quote(out)} cannot be created (${messageOf(error)}). Give the path of a new file.`,
      );
    });
    await write(handle.createWriteStream()).catch(async (error) => {
      await rm(out);
      throw error;
    });
    show(flags, { team, file: out }, () => [oneLine(`Team ${team} is exported to ${out}.`)]);
  });
}

export async function importCommand(
  file: string,
  flags: Flags & { readonly head?: string },
): Promise<void> {
  const head = await readHead(flags.head);
  const lines = await openExport(file);
  const result = await withStore(storePath(flags), (store) =>
    withProgress("Importing", (onProgress) => importLog(store, lines, { head, onProgress })),
  );
  show(flags, settle(flags, result), ({ team, events }) => [
    `${colors.green("✓")} Team ${team} is verified and imported: ${plural(events, "event")}.`,
  ]);
}

function archivedText({ teams, threads, files }: Archived, to: string | undefined): string[] {
  if (teams.length + threads.length === 0)
    return ["Nothing is old enough, and closed, to archive."];
  const what = `${plural(teams.length, "team")} and ${plural(threads.length, "closed thread")}`;
  return [
    oneLine(
      to === undefined
        ? `Erased ${what}.`
        : `Moved ${what} to ${plural(files.length, "file")} in ${to}.`,
    ),
  ];
}

export function archiveCommand(
  flags: Flags & { readonly before: string; readonly to?: string; readonly discard?: boolean },
): Promise<void> {
  const { to, discard } = flags;
  const before = parseTime("--before", flags.before);
  if (!to && !discard)
    throw new UsageError("Give --to with a folder for the data, or --discard to erase it.");
  return withExistingStore(flags, async (store) => {
    const team = await chooseTeamIfGiven(store.host, flags.team);
    const result = await withProgress("Archiving", (onProgress) =>
      archive(store, { before, to, discard, team, onProgress }),
    );
    show(flags, settle(flags, result), (archived) => archivedText(archived, to));
  });
}
