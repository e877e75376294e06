import { refuse } from "../../../base/result.ts";
import { quote } from "../../../base/text.ts";
import { threadIn } from "../../../reducers/lookup.ts";
import type { Call, Run, State } from "../../../reducers/state.ts";
import { execute } from "../commands/command.ts";
import { teamTool } from "../commands/table.ts";
import type { Decision } from "../decision.ts";
import type { Staff } from "../staff.ts";
import { recordResult } from "../steps.ts";

/** Whether the call has yet to be run. After a crash, a started one that is safe to repeat has. */
export function isRunnable({ status, effect }: Call): boolean {
  return status === "due" || (status === "started" && effect === "idempotent");
}

function unknownTool(state: State, staff: Staff, run: Run, tool: string) {
  const offered = staff.promptFor(state, run.member).definition.tools.map(({ name }) => name);
  return refuse(
    "unknown_tool",
    `No tool is named ${quote(tool)}. The tools are: ${offered.join(", ") || "none"}.`,
  );
}

/**
 * Answers the calls that are not for the agent's own tools. A team tool's effect and its result are
 * events of one commit, so no crash can come between them.
 */
export function answerTeamCalls(decision: Decision, staff: Staff, run: Run): void {
  for (const call of threadIn(decision.state, run.thread).calls) {
    if (!isRunnable(call) || staff.hasTool(run.member, call.tool)) continue;
    const command = staff.isTeam ? teamTool(call.tool) : undefined;
    const result = command
      ? execute(command, decision, { run, call: call.id }, call.input)
      : unknownTool(decision.state, staff, run, call.tool);
    if (call.status !== "asking") recordResult(decision, run, call.id, result);
  }
}
