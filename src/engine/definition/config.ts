/** What `agent()` takes, and how the `deps` that it needs follow from its tools and members. */
import type { Limits } from "../../events/values.ts";
import type { Model } from "../models/model.ts";
import type { Tool } from "../tools/tool.ts";

/** The part of an agent that another agent's `team` reads. */
export interface Defined<Deps = unknown> {
  readonly name: string;
  readonly "~config": unknown;
  /** Carries the type of the deps. It is never set. */
  readonly "~deps"?: (deps: Deps) => void;
}

export interface TeamSeat<Deps = unknown> {
  readonly agent: Defined<Deps>;
  /** `"executor"` by default, or `"leader"` for an agent with a team of its own. */
  readonly role?: "leader" | "executor" | "operator" | "observer";
  /** How many runs it may have open at once. 4 by default. */
  readonly lanes?: number;
}

export type ToolList = readonly (Tool<never> | readonly Tool<never>[])[];
export type TeamList = readonly (Defined<never> | TeamSeat<never>)[];

export interface AgentConfig<Tools extends ToolList = ToolList> {
  /** 1 to 64 of `a-z`, `0-9` and `_`. */
  readonly name: string;
  readonly model: Model;
  readonly instructions?: string;
  /** What the other members are told that it is for. */
  readonly description?: string;
  readonly tools?: Tools;
  /** How many replies one run may take. 200 by default. */
  readonly maxSteps?: number;
  /** For the whole team, so only the agent that is run may set them. */
  readonly limits?: Partial<Limits>;
}

export interface TeamAgentConfig<
  Tools extends ToolList = ToolList,
  Team extends TeamList = TeamList,
> extends AgentConfig<Tools> {
  readonly team: Team;
}

type Needs<Entry> = Entry extends readonly (infer Inner)[]
  ? Needs<Inner>
  : Entry extends Tool<infer Deps> | Defined<infer Deps> | TeamSeat<infer Deps>
    ? (deps: Deps) => void
    : never;

/** The intersection of all the deps that the entries declare; `unknown` if none does. */
export type DepsOf<Entries> = [Needs<Entries>] extends [(deps: infer Deps) => void]
  ? Deps
  : unknown;
