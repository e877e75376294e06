import type { z } from "zod";
import { configProblems } from "../../base/options.ts";
import type { Failure } from "../../base/result.ts";
import { quote } from "../../base/text.ts";
import { teamTool } from "../decide/commands/table.ts";
import { type CheckedTool, checkedTool, isHostedTool } from "../tools/checked-tool.ts";

export interface CheckedToolList {
  readonly tools: ReadonlyMap<string, CheckedTool>;
  readonly problems: readonly Failure[];
}

/** Members often share tools, and describing a schema is the costly part of a check. */
export type CheckedTools = Map<unknown, z.ZodSafeParseResult<CheckedTool>>;

export function checkToolList(
  agent: string,
  given: readonly unknown[],
  inTeam: boolean,
  checkedBefore: CheckedTools,
): CheckedToolList {
  const tools = new Map<string, CheckedTool>();
  const problems: Failure[] = [];
  for (const [index, entry] of given.entries()) {
    const subject = `${agent}, tools.${index}`;
    if (isHostedTool(entry)) {
      const message = `${subject}: the provider would run this tool, outside the log. Define it with tool() instead.`;
      problems.push({ code: "hosted_tool_unsupported", message });
      continue;
    }
    const parsed = checkedBefore.get(entry) ?? checkedTool.safeParse(entry);
    checkedBefore.set(entry, parsed);
    if (!parsed.success) {
      problems.push(...configProblems(subject, parsed.error));
      continue;
    }
    const { name } = parsed.data;
    if (tools.has(name) || (inTeam && teamTool(name))) {
      const other = tools.has(name) ? "another of its tools" : "a team tool";
      problems.push({
        code: "duplicate_name",
        message: `${subject}: ${quote(name)} is the name of ${other}. Rename it.`,
      });
    }
    tools.set(name, parsed.data);
  }
  return { tools, problems };
}
