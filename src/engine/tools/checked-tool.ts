import { z } from "zod";
import { isJsonObject, isRecord, toJson } from "../../base/json.ts";
import { callback } from "../../base/options.ts";
import { MAX_DELAY_MS } from "../../base/runtime.ts";
import { messageOf } from "../../base/text.ts";
import type { ToolSchema } from "../../events/content.ts";
import { effect } from "../../events/thread-events.ts";
import { DEFAULT_LIMITS } from "../../events/values.ts";
import type { InputSchema, RunContext } from "./tool.ts";

/** The names that every provider accepts for a tool, and for a call. */
export const PROVIDER_SAFE_NAME = /^[\w-]{1,64}$/;

function isInputSchema(given: unknown): boolean {
  // Some libraries' schemas are functions.
  const standard: unknown = Object(given)["~standard"];
  return (
    isRecord(standard) && typeof standard.validate === "function" && isRecord(standard.jsonSchema)
  );
}

/** A tool as a model is told of it. Throws if its input cannot be described as a JSON object. */
export function describeTool(tool: {
  name: string;
  description: string;
  input: InputSchema;
}): ToolSchema {
  const { $schema: _draft, ...described } = tool.input["~standard"].jsonSchema.input({
    target: "draft-07",
  });
  const schema = toJson(described, DEFAULT_LIMITS.jsonDepth);
  if (!schema.ok) throw new Error(schema.error.message);
  if (!isJsonObject(schema.value) || schema.value.type !== "object") {
    throw new Error("models pass an object, so use an object schema");
  }
  return { name: tool.name, description: tool.description, inputSchema: schema.value };
}

export const checkedTool = z
  .strictObject({
    name: z.string().regex(PROVIDER_SAFE_NAME, "use 1 to 64 of a-z, A-Z, 0-9, _ and -"),
    description: z.string(),
    input: z.custom<InputSchema>(
      isInputSchema,
      "give a Standard Schema with JSON Schema, such as z.object({})",
    ),
    effect: effect.default("external"),
    timeoutMs: z.int().positive().max(MAX_DELAY_MS).default(600_000),
    graceMs: z.int().min(0).max(MAX_DELAY_MS).default(1_000),
    execute: callback<(input: unknown, ctx: RunContext) => unknown>(),
  })
  .transform((tool, context) => {
    try {
      return { ...tool, schema: describeTool(tool) };
    } catch (thrown) {
      context.addIssue({ code: "custom", path: ["input"], message: messageOf(thrown) });
      return z.NEVER;
    }
  });

export type CheckedTool = z.infer<typeof checkedTool>;

/** A tool of the AI SDK's that the provider itself would run. */
export function isHostedTool(given: unknown): boolean {
  return isRecord(given) && (given.type === "provider" || given.type === "provider-defined");
}
