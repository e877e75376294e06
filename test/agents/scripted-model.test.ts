import { call, say, scriptedModel } from "teamlog/testing";
import { expect, test } from "vitest";
import { anyTool, scripted } from "../support/agents.ts";
import { openStore } from "../support/stores.ts";

test("a function is given the step, the whole prompt and the offered tools", async () => {
  const seen = [];
  const script = ({ step, messages, tools }) => {
    seen.push([
      step,
      messages.map(({ role }) => role).join(),
      tools.map(({ name }) => name).join(),
    ]);
    return step === 0 ? [say("Looking."), call("look")] : say("done");
  };
  await scripted("solo", script, {
    instructions: "Be brief.",
    tools: [anyTool("look", "read_only", () => 1)],
  }).run("Go.", { store: openStore() });
  expect(seen).toEqual([
    [0, "system,user", "look"],
    [1, "system,user,assistant,tool", "look"],
  ]);
});

test.each([
  ["runs out", [], "has 0 steps"],
  ["gives something that is no step", () => "plain text", "not say(), call()"],
  ["throws", () => Promise.reject(new Error("boom")), "boom"],
])("a script that %s fails the run and says why", async (_what, script, named) => {
  const { error } = await scripted("solo", script).run("Go.", { store: openStore() });
  expect(error).toMatchObject({ code: "model_error", message: expect.stringContaining(named) });
});

const user = (text) => ({ role: "user", content: [{ type: "text", text }] });
const calls = (...ids) => ({
  role: "assistant",
  content: ids.map((toolCallId) => ({ type: "tool-call", toolCallId })),
});
const results = (...ids) => ({
  role: "tool",
  content: ids.map((toolCallId) => ({ type: "tool-result", toolCallId })),
});

// The engine never builds these prompts, so they are handed to the model directly.
test.each([
  ["has no result", [user("Go."), calls("a"), user("Well?")]],
  ["has no result", [user("Go."), calls("a", "b"), results("a")]],
  ["follows no call", [user("Go."), results("a")]],
  ["used twice", [user("Go."), calls("a"), results("a"), calls("a"), results("a")]],
  ["blank text", [user(" ")]],
  ["empty turn", [user("Go."), calls(), user("Well?")]],
  ["does not start", [calls("a"), results("a")]],
  ["does not end", [user("Go."), calls("a")]],
])("it refuses a prompt as a provider would: %s", async (named, messages) => {
  const respond = scriptedModel([say("ok")])["~port"].converse();
  await expect(respond({ messages })).rejects.toThrow(named);
});
