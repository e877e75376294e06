/** Listing and reading the files inside a fence. */
import { readFile, stat } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { quote } from "../../base/text.ts";
import { type Fence, outside } from "./fence.ts";

const LARGEST_FILE_BYTES = 16 * 1024 * 1024;
const NEVER_LISTED = ["**/.git/**", "**/node_modules/**", "**/.threads/**"];

export interface Listed {
  /** Relative to the workspace, with forward slashes. */
  readonly path: string;
  readonly real: string;
}

/** The reachable files that match a pattern, in order of their paths. */
export async function* listFiles(
  fence: Fence,
  pattern: string,
  signal: AbortSignal,
): AsyncGenerator<Listed> {
  if (/(^|[/{,])\.\.($|[/},])|[{,]\//.test(pattern)) throw outside(pattern);
  if (isAbsolute(pattern))
    throw new Error(`Give a pattern relative to the workspace, such as "src/**/*.ts".`);
  const { glob } = await import("tinyglobby");
  const options = {
    cwd: fence.root,
    dot: true,
    followSymbolicLinks: false,
    ignore: NEVER_LISTED,
    signal,
  };
  for (const path of (await glob(pattern, options)).sort()) {
    signal.throwIfAborted();
    const real = await fence.resolve(path).catch(() => undefined);
    if (real !== undefined) yield { path, real };
  }
}

/** A text file's lines, the same whatever its line ends. Throws the reason if it is no text file. */
export async function readLines({ path, real }: Listed): Promise<string[]> {
  const info = await stat(real);
  if (!info.isFile()) throw new Error(`${quote(path)} is not a file. Use glob to list a folder.`);
  if (info.size > LARGEST_FILE_BYTES) {
    throw new Error(
      `${quote(path)} has ${info.size} bytes, over the ${LARGEST_FILE_BYTES} that can be read.`,
    );
  }
  const text = new TextDecoder().decode(await readFile(real));
  if (text.includes("\0")) throw new Error(`${quote(path)} is not UTF-8 text.`);
  const lines = text.split(/\r\n|\r|\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}
