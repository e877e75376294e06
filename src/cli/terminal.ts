import { stripVTControlCharacters } from "node:util";

/** The command was called wrongly. */
export class UsageError extends Error {}

/** Text from a model, a user or a file, with nothing left in it that could steer a terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, "");
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

export function print(...lines: readonly string[]): void {
  process.stdout.write(`${lines.join("\n")}\n`);
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
