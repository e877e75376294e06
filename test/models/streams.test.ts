import { agent, model } from "teamlog";
import { expect, test, vi } from "vitest";
import { anyTool, ofType, toolOutputs } from "../support/agents.ts";
import { finish, rawCall, sdkModel, text } from "../support/sdk-models.ts";
import { openStore } from "../support/stores.ts";

const done = [...text("done"), finish()];

function run(source, { facts = {}, input = "Go.", execute = (given) => given, ...more } = {}) {
  const tools = [anyTool("echo", "external", execute)];
  return agent({
    name: "solo",
    model: model(source, { retryDelayMs: 0, ...facts }),
    tools,
    ...more,
  }).run(input, { store: openStore() });
}

test.each([
  ["no finish part", []],
  ["the reason other", [finish("other")]],
  ["the reason interrupted", [finish("interrupted")]],
  ["the reason error", [finish("error")]],
  ["an error part", [{ type: "error", error: new Error("boom") }, finish()]],
  ["a malformed part", [{ type: "text-delta", id: "0", delta: 42 }, finish()]],
])("a stream with %s is a failed attempt, whose calls do not run", async (_what, ending) => {
  const execute = vi.fn();
  const result = await run(
    sdkModel([[...text("half"), rawCall("echo", "{}"), ...ending], done], "v4"),
    { execute },
  );
  expect(result).toMatchObject({ output: "done", usage: { requests: 2 } });
  expect(execute).not.toHaveBeenCalled();
});

test.each([
  ["length", "output_truncated"],
  ["content-filter", "content_filtered"],
])("a reply that ends for %s is no answer, and is charged as reported", async (reason, code) => {
  const result = await run(sdkModel([[...text("half"), finish(reason, 11, 22)]]));
  expect(result).toMatchObject({
    status: "failed",
    error: { code },
    usage: { requests: 1, inputTokens: 11, outputTokens: 22 },
  });
});

test("pauses between attempts double, with jitter", async () => {
  const { thread } = await run(sdkModel([[], [], [], done]), { facts: { retryDelayMs: 20 } });
  const pauses = ofType(await thread.events(), "model_failed").map(
    ({ time, data }) => data.retryAt - time,
  );
  expect(pauses).toEqual(
    [20, 40, 80].map((most) => expect.toSatisfy((pause) => pause >= most / 2 && pause <= most)),
  );
});

test("parts of unknown types, and things that are no parts, are passed over", async () => {
  const noise = [
    { type: "hologram" },
    { type: "ping" },
    null,
    7,
    { ...rawCall("search", "{}"), providerExecuted: true },
  ];
  expect((await run(sdkModel([[...noise, ...done]]))).output).toBe("done");
});

test("tool input may be empty or nonsense, and the next prompt is still valid", async () => {
  const deep = `${'{"a":'.repeat(101)}1${"}".repeat(101)}`;
  const inputs = ["", '{"a":', "[1]", '{"n":1e999}', deep, '{"__proto__":{"admin":true}}'];
  const source = sdkModel([
    [
      ...inputs.map((input) => rawCall("echo", input, "")),
      rawCall("no such\nname", "{}"),
      finish("tool-calls"),
    ],
    done,
  ]);
  const { thread } = await run(source, { execute: ({ admin }) => ({ admin: admin ?? false }) });
  const wrong = expect.stringMatching(/^invalid_input: /);
  expect(toolOutputs(await thread.messages())).toEqual([
    { admin: false },
    wrong,
    wrong,
    wrong,
    wrong,
    { admin: false },
    expect.stringMatching(/^unknown_tool/),
  ]);
  const [, calls, results] = source.calls[1].prompt;
  const ids = calls.content.map(({ toolCallId }) => toolCallId);
  expect(results.content.map(({ toolCallId }) => toolCallId)).toEqual([...new Set(ids)]);
  for (const { toolCallId, toolName } of calls.content)
    expect(`${toolCallId}${toolName}`).toMatch(/^[\w-]+$/);
});

test("metadata is gathered from starts, deltas and ends, and sent back unchanged", async () => {
  const meta = (fields) => ({ providerMetadata: { test: fields } });
  const reasoning = [
    { type: "reasoning-start", id: "0", ...meta({ itemId: "r1" }) },
    { type: "reasoning-delta", id: "0", delta: "Hm." },
    { type: "reasoning-delta", id: "0", delta: "", ...meta({ signature: "SIGNED" }) },
    { type: "reasoning-end", id: "0" },
  ];
  const source = sdkModel([
    [...reasoning, { ...rawCall("echo", "{}"), ...meta({ thought: "T" }) }, finish("tool-calls")],
    done,
  ]);
  await run(source);
  expect(source.calls[1].prompt[1].content).toEqual([
    {
      type: "reasoning",
      text: "Hm.",
      providerOptions: { test: { itemId: "r1", signature: "SIGNED" } },
    },
    {
      type: "tool-call",
      toolCallId: "call",
      toolName: "echo",
      input: {},
      providerOptions: { test: { thought: "T" } },
    },
  ]);
});

test.each([
  ["v3", "AQID"],
  ["v4", { type: "data", data: "AQID" }],
])("a file has the shape of specification %s", async (version, data) => {
  const source = sdkModel([done], version);
  await run(source, {
    input: [{ type: "file", mediaType: "application/pdf", data: Uint8Array.of(1, 2, 3) }],
  });
  expect(source.calls[0].prompt).toEqual([
    { role: "user", content: [{ type: "file", mediaType: "application/pdf", data }] },
  ]);
});

test.each([
  undefined,
  { inputTokens: {}, outputTokens: {} },
  { inputTokens: { total: -1 }, outputTokens: { total: Number.NaN } },
])("the usage %j is charged as a flagged estimate, not as zero", async (usage) => {
  const result = await run(sdkModel([[...text("x".repeat(400)), { ...finish(), usage }]]), {
    input: "y".repeat(4_000),
  });
  expect(result.usage).toMatchObject({ estimatedRequests: 1, outputTokens: 100 });
  expect(result.usage.inputTokens).toBeGreaterThan(1_000);
});

test("cached tokens are charged at their own prices", async () => {
  const usage = {
    inputTokens: { total: 1_000, cacheRead: 600, cacheWrite: 300 },
    outputTokens: { total: 10 },
  };
  const price = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
  const result = await run(sdkModel([[...text("done"), { ...finish(), usage }]]), {
    facts: { price },
  });
  expect(result.usage.costUsd).toBe(0.001755);
});

test("a reply without end is cut off at the size limit", async () => {
  function* endless() {
    for (;;) yield { type: "text-delta", id: "0", delta: "and more " };
  }
  const { error } = await run(sdkModel([endless()]), { limits: { payloadBytes: 10_000 } });
  expect(error).toMatchObject({
    code: "output_too_large",
    message: expect.stringContaining("limits.payloadBytes"),
  });
});

test.each([
  ["throws", () => Promise.reject(new TypeError("bad option"))],
  ["gives no stream", async () => ({})],
])("a model that %s fails the run at once", async (_what, doStream) => {
  const result = await run({ ...sdkModel([]), doStream });
  expect(result).toMatchObject({
    status: "failed",
    error: { code: "model_error" },
    usage: { requests: 1 },
  });
});

test("a file is estimated as a picture, and not by the length of its bytes", async () => {
  const { usage } = await run(sdkModel([[], done]), {
    input: [{ type: "file", mediaType: "image/png", data: new Uint8Array(3_000_000) }],
  });
  expect(usage.inputTokens).toBeLessThan(2_000);
});

const refusing = (statusCode, message) => ({
  ...sdkModel([]),
  doStream: () => Promise.reject({ statusCode, message }),
});

test("a key that a provider echoes is redacted, though only the model object knew it", async () => {
  const { error } = await run(refusing(401, "Incorrect API key: sk-ant-api03-0123456789abcdef"));
  expect(error.message).toContain("Incorrect API key: [redacted]");
});

test("a server's failure is retried whatever its text says, and a refused prompt names the way out", async () => {
  expect(await run(refusing(503, "context length service is down"))).toMatchObject({
    error: { code: "model_error" },
    usage: { requests: 5 },
  });
  expect((await run(refusing(400, "unsupported media type"))).error.message).toContain(
    "thread.fork",
  );
});
