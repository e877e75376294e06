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

/** Each wildcard in a name multiplies the time that a mismatch takes, during which no job moves. */
function isTooCostly(pattern: string): boolean {
  const wildcards = (text: string): number => text.match(/\*+/g)?.length ?? 0;
  const parts = pattern
    .replace(/\{[^{}]*\}/g, (choice) => "*x".repeat(Math.max(...choice.split(",").map(wildcards))))
    .split("/");
  return (
    pattern.length > 500 ||
    wildcards(parts.join("/")) > 6 ||
    parts.some((part) => wildcards(part) > 3)
  );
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
  if (isTooCostly(pattern))
    throw new Error(`The pattern ${quote(pattern)} has too many wildcards. Simplify it.`);
  const { glob } = await import("tinyglobby");
  // Folders such as "(auth)" are common, and groups in a pattern can backtrack without end.
  const literalParentheses = pattern.replace(/\\?([()|])/g, "\\$1");
  const options = {
    cwd: fence.root,
    dot: true,
    followSymbolicLinks: false,
    ignore: NEVER_LISTED,
    signal,
  };
  for (const path of (await glob(literalParentheses, options)).sort()) {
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
