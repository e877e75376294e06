import { Readable } from "node:stream";
import { ConfigError } from "../../base/errors.ts";

/** The text of an export: as one string, as strings of whole lines, or as a file's stream of bytes. */
export type Lines = string | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

const LINE_END = /\r\n|\r|\n/;
/** No event is longer: the largest payload that can be allowed, with room for JSON's escapes. */
const LONGEST_LINE = 400 * 1024 * 1024;

/** Gives the lines in batches, without their ends. A line that is too long is cut, and so is no JSON. */
export async function* splitLines(source: Lines): AsyncGenerator<string[]> {
  if (
    typeof source !== "string" &&
    !(Symbol.iterator in Object(source) || Symbol.asyncIterator in Object(source))
  ) {
    throw new ConfigError({
      code: "invalid_config",
      message: "Give an export as its lines, or as a stream of its bytes.",
    });
  }
  const decoder = new TextDecoder();
  // A stream that was given an encoding yields text, but in chunks and not in lines.
  const isChunked = source instanceof Readable && source.readableEncoding !== null;
  let partial = "";
  for await (const chunk of typeof source === "string" || source instanceof Uint8Array
    ? [source]
    : source) {
    if (!(chunk instanceof Uint8Array || isChunked)) {
      yield String(chunk)
        .replace(/(\r\n|\r|\n)$/, "")
        .split(LINE_END);
      continue;
    }
    const text = chunk instanceof Uint8Array ? decoder.decode(chunk, { stream: true }) : chunk;
    // A final "\r" may be half of a line end, so it waits for the next chunk.
    const end = Math.max(text.lastIndexOf("\n"), text.slice(0, -1).lastIndexOf("\r")) + 1;
    if (end > 0) yield (partial + text.slice(0, end)).split(LINE_END).slice(0, -1);
    partial = (end > 0 ? "" : partial) + text.slice(end);
    if (partial.length > LONGEST_LINE) break;
  }
  if (partial !== "") yield [partial];
}
