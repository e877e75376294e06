import { createContext, Script } from "node:vm";
import { quote } from "../../base/text.ts";

const TIME_PER_FILE_MS = 1_000;

/**
 * Gives the indexes of the lines that match. A model's pattern can backtrack without end and would
 * then hold up every job in the process; only a script in a context can be given a time limit.
 */
export function lineMatcher(pattern: RegExp): (lines: readonly string[]) => number[] {
  const search = new Script("lines.flatMap((line, index) => (pattern.test(line) ? [index] : []))");
  const context = createContext({ pattern, lines: [] });
  return (lines) => {
    context.lines = lines;
    try {
      return search.runInContext(context, { timeout: TIME_PER_FILE_MS });
    } catch (cause) {
      throw new Error(
        `The pattern ${quote(pattern.source)} takes too long to match. Simplify it.`,
        { cause },
      );
    }
  };
}
