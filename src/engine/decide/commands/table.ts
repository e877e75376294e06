import type { Json } from "../../../base/json.ts";
import type { Command, MemberCaller } from "./command.ts";
import { ask, start } from "./delegate.ts";
import { send } from "./send.ts";

export type TeamTool = Command<MemberCaller, unknown, Json>;

/** The commands that models call as tools. */
export const TEAM_TOOLS: readonly TeamTool[] = [start, ask, send];

export function teamTool(name: string): TeamTool | undefined {
  return TEAM_TOOLS.find((command) => command.name === name);
}
