import type { EventData } from "../../events/event.ts";
import type { Seat } from "../../events/team-events.ts";
import type { Limits } from "../../events/values.ts";
import { definitionText } from "../../reducers/prompt.ts";
import type { State } from "../../reducers/state.ts";
import { estimateTokens } from "./charges.ts";

export interface Prompt {
  readonly definition: EventData<"prompt_defined">;
  /** Its estimated size. */
  readonly tokens: number;
}

export function promptOf(
  definition: Prompt["definition"],
  text: string = definitionText(definition),
): Prompt {
  return { definition, tokens: estimateTokens(text.length) };
}

/** What deciding needs to know of the agents that fill a team's seats. */
export interface Staff {
  readonly lead: string;
  readonly seats: readonly Seat[];
  readonly limits: Limits;
  /** False for an agent without `team`, which is offered no team tools. */
  readonly isTeam: boolean;
  maxSteps(member: string): number;
  hasTool(member: string, tool: string): boolean;
  promptFor(state: State, member: string): Prompt;
}
