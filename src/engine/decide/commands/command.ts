import type { z } from "zod";
import { type Result, refuse } from "../../../base/result.ts";
import { describeIssues } from "../../../base/text.ts";
import type { Principal, Role } from "../../../events/values.ts";
import { memberIn } from "../../../reducers/lookup.ts";
import type { Run } from "../../../reducers/state.ts";
import type { Decision } from "../decision.ts";

/** A member, acting through one of its model's tool calls. */
export interface MemberCaller {
  readonly run: Run;
  readonly call: string;
}

export interface PersonCaller {
  readonly principal: Principal;
}

type Caller = MemberCaller | PersonCaller;
type Authority = Role | "person";

/** The one definition of an act. Every way of calling it, by model or by person, comes from this. */
export interface Command<Who extends Caller, Input, Value> {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodType<Input>;
  readonly allows: readonly Authority[];
  /** Pure. It makes all its checks before it records, so a refusal writes nothing. */
  decide(decision: Decision, caller: Who, input: Input): Result<Value>;
}

export function execute<Who extends Caller, Input, Value>(
  command: Command<Who, Input, Value>,
  decision: Decision,
  caller: Who,
  input: unknown,
): Result<Value> {
  const authority = "run" in caller ? memberIn(decision.state, caller.run.member).role : "person";
  if (!command.allows.includes(authority)) {
    const allowed = command.allows.join(" or ");
    return refuse(
      "forbidden",
      `"${command.name}" is for a ${allowed}, and the caller is ${authority}.`,
    );
  }
  const parsed = command.input.safeParse(input);
  if (parsed.success) return command.decide(decision, caller, parsed.data);
  const issues = describeIssues(parsed.error.issues);
  return refuse("invalid_input", `The input of "${command.name}" is wrong: ${issues}`);
}
