import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { Effect } from "../../events/thread-events.ts";
import type { Principal } from "../../events/values.ts";

/** What a tool is told about the call that it runs for. */
export interface RunContext<Deps = unknown> {
  /** The run's `deps`, or null. They stay in memory and out of the log. */
  readonly deps: Deps;
  /** Aborts when the call times out, the job is cancelled or aborted, or its lease is lost. */
  readonly signal: AbortSignal;
  readonly principal: Principal;
  readonly threadId: string;
  readonly member: string;
  /** The same for every attempt at this call, and for no other call. Use it as an idempotency key. */
  readonly effectKey: string;
  /** The files that hold the store. A tool that works on files must leave them alone. */
  readonly storeFiles: readonly string[];
}

/** Any Standard Schema that can also describe itself as JSON Schema, such as one of Zod 4. */
export type InputSchema<Input = unknown> = StandardSchemaV1<unknown, Input> &
  StandardJSONSchemaV1<unknown, Input>;

export interface ToolConfig<Input, Deps> {
  readonly name: string;
  readonly description: string;
  readonly input: InputSchema<Input>;
  /** What may be done after a crash in the middle of a call. `"external"` by default. */
  readonly effect?: Effect;
  /** 600,000 by default. */
  readonly timeoutMs?: number;
  /** How long an external call that is cut off may take to tell how it went. 1,000 by default. */
  readonly graceMs?: number;
  /** Returns text or JSON. Whatever it throws becomes an error result that the model can act on. */
  readonly execute: (input: Input, ctx: RunContext<Deps>) => unknown;
}

export interface Tool<Deps = unknown> extends Omit<ToolConfig<never, Deps>, "input"> {
  readonly input: InputSchema;
}

/** Defines a tool. It is checked with the agent that uses it. */
export function tool<Input, Deps = unknown>(config: ToolConfig<Input, Deps>): Tool<NoInfer<Deps>> {
  return Object.freeze({ ...config });
}
