import assert from "node:assert/strict";
import { agent, sqlite, tool } from "../../dist/index.js";
import { call, say, scriptedModel } from "../../dist/testing/index.js";
import { z } from "../../node_modules/zod/index.js";
import { leader, lookUp, MEMBER_STEPS, MEMBERS, TEXT, worker } from "../script.js";
import { sdkModel } from "../sdk-model.js";

const scripted = (plan) =>
  scriptedModel(({ step }) => {
    const planned = plan(step);
    return typeof planned === "string"
      ? say(planned)
      : planned.map(({ tool, input }) => call(tool, input));
  });

const tools = [
  tool({
    name: "look_up",
    description: "Look up a page.",
    input: z.object({ page: z.number() }),
    effect: "read_only",
    execute: lookUp,
  }),
];

export function open(file, { durability, adapter }) {
  const store = sqlite(file, { durability });
  const modelFor = adapter ? sdkModel : scripted;
  const looper = (name, steps) =>
    agent({ name, model: modelFor(worker(steps)), tools, maxSteps: steps + 1 });

  async function run(lead, thread) {
    const result = await lead.run(TEXT, { store, thread });
    assert.equal(result.status, "completed");
    return result;
  }

  return {
    loop(steps) {
      const lead = looper("looper", steps);
      return () => run(lead);
    },
    team() {
      const team = MEMBERS.map((name) => looper(name, MEMBER_STEPS));
      const lead = agent({ name: "lead", model: modelFor(leader("start")), team });
      return () => run(lead);
    },
    chat() {
      const lead = agent({ name: "chat", model: modelFor(worker(0)) });
      let thread;
      return async () => {
        ({ thread } = await run(lead, thread));
      };
    },
    close: () => store.close(),
  };
}
