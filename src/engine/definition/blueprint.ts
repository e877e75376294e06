/** Checks a tree of agent definitions, and flattens it into the members of one team. */
import { z } from "zod";
import { isRecord } from "../../base/json.ts";
import { configProblems } from "../../base/options.ts";
import type { Failure } from "../../base/result.ts";
import { quote } from "../../base/text.ts";
import type { Seat } from "../../events/team-events.ts";
import {
  DEFAULT_LIMITS,
  EVERYONE,
  type Limits,
  limits,
  memberName,
  role,
} from "../../events/values.ts";
import { type CheckedFacts, type ModelSource, modelSchema } from "../models/model.ts";
import type { CheckedTool } from "../tools/checked-tool.ts";
import type { Defined } from "./config.ts";
import { type CheckedTools, checkToolList } from "./tool-list.ts";

export interface MemberBlueprint {
  readonly seat: Seat;
  readonly instructions: string;
  readonly maxSteps: number;
  readonly tools: ReadonlyMap<string, CheckedTool>;
  readonly model: { readonly source: ModelSource; readonly facts: CheckedFacts };
}

export interface Blueprint {
  /** The lead first. An agent with a fault of its own is missing. */
  readonly members: readonly MemberBlueprint[];
  readonly limits: Limits;
  readonly isTeam: boolean;
  readonly problems: readonly Failure[];
}

export const isDefined = (given: unknown): given is Defined =>
  isRecord(given) && "~config" in given;

const agentConfig = z.strictObject({
  name: memberName,
  model: modelSchema,
  instructions: z.string().default(""),
  description: z.string().default(""),
  tools: z.array(z.unknown()).optional(),
  team: z.array(z.unknown()).optional(),
  maxSteps: z.int().positive().default(200),
  limits: limits.partial().optional(),
});

/** The lists of a definition, read even if it has other faults, so that all are found at once. */
const lists = z
  .object({
    name: z.string().catch(""),
    tools: z.array(z.unknown()).catch([]),
    team: z.array(z.unknown()).optional().catch([]),
  })
  .catch({ name: "", tools: [] });

const teamEntry = z.preprocess(
  (given) => (isDefined(given) ? { agent: given } : given),
  z.strictObject({
    agent: z.custom<Defined>(isDefined, "give an agent()"),
    role: role.exclude(["reviewer"]).optional(),
    lanes: z.int().positive().optional(),
  }),
);

type Placement = Partial<Pick<Seat, "role" | "lanes">> & Pick<Seat, "leader">;

class Survey {
  readonly members: MemberBlueprint[] = [];
  readonly problems: Failure[] = [];
  limits: Limits = DEFAULT_LIMITS;
  readonly #names = new Set<string>();
  readonly #tools: CheckedTools = new Map();
  readonly #isTeam: boolean;
  readonly #defaultLanes: number;

  constructor(isTeam: boolean, defaultLanes: number) {
    this.#isTeam = isTeam;
    this.#defaultLanes = defaultLanes;
  }

  visit(given: unknown, placement: Placement): void {
    const { name, tools, team } = lists.parse(given);
    const subject = `Agent ${quote(name)}`;
    const parsed = agentConfig.safeParse(given);
    if (!parsed.success) this.problems.push(...configProblems(subject, parsed.error));
    if (this.#names.has(name)) {
      const message = `Two agents are named ${quote(name)}. List each once, and give each its own name.`;
      this.problems.push({ code: "duplicate_name", message });
      return;
    }
    this.#names.add(name);

    const checked = checkToolList(subject, tools.flat(), this.#isTeam, this.#tools);
    this.problems.push(...checked.problems);
    if (parsed.success) this.#seat(subject, parsed.data, placement, checked.tools);

    for (const [index, listed] of (team ?? []).entries()) {
      const entry = teamEntry.safeParse(listed);
      if (entry.success) this.visit(entry.data.agent["~config"], { ...entry.data, leader: name });
      else this.problems.push(...configProblems(`${subject}, team.${index}`, entry.error));
    }
  }

  #seat(
    subject: string,
    config: z.infer<typeof agentConfig>,
    placement: Placement,
    tools: MemberBlueprint["tools"],
  ): void {
    const { name, instructions, maxSteps, model, description: brief } = config;
    const leads = config.team !== undefined;
    const { leader, role = leads ? "leader" : "executor", lanes = this.#defaultLanes } = placement;
    const fault = (message: string) =>
      this.problems.push({ code: "invalid_config", message: `${subject}: ${message}` });

    if (this.#isTeam && name === EVERYONE)
      fault("this name stands for the whole team; choose another");
    if (config.team?.length && role !== "leader")
      fault(`it has a team of its own, so its role must be "leader"`);
    if (config.limits && leader !== null)
      fault("limits are for the whole team; set them on its lead");
    if (leader === null) {
      const given = Object.entries(config.limits ?? {}).filter(([, value]) => value !== undefined);
      this.limits = { ...DEFAULT_LIMITS, ...Object.fromEntries(given) };
    }
    this.members.push({
      seat: { name, role, lanes, leader, brief },
      instructions,
      maxSteps,
      tools,
      model,
    });
  }
}

export function drawBlueprint(config: unknown, defaultLanes: number): Blueprint {
  const isTeam = lists.parse(config).team !== undefined;
  const survey = new Survey(isTeam, defaultLanes);
  survey.visit(config, { leader: null });
  return { members: survey.members, limits: survey.limits, isTeam, problems: survey.problems };
}
