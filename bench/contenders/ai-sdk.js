import { generateText, stepCountIs, tool } from "ai";
import { z } from "zod";
import { leader, lookUp, MEMBER_STEPS, TEXT, worker } from "../script.js";
import { sdkModel } from "../sdk-model.js";

const lookUpTools = {
  look_up: tool({
    description: "Look up a page.",
    inputSchema: z.object({ page: z.number() }),
    execute: lookUp,
  }),
};

function runner(plan, tools, steps) {
  const settings = {
    model: sdkModel(plan),
    tools,
    stopWhen: stepCountIs(steps + 1),
    telemetry: { isEnabled: false },
  };
  return async (prompt = TEXT) => (await generateText({ ...settings, prompt })).text;
}

export function open() {
  return {
    loop: (steps) => runner(worker(steps), lookUpTools, steps),
    team() {
      const member = runner(worker(MEMBER_STEPS), lookUpTools, MEMBER_STEPS);
      const delegate = tool({
        description: "Give a member a task.",
        inputSchema: z.object({ member: z.string(), task: z.string() }),
        execute: ({ task }) => member(task),
      });
      return runner(leader("delegate"), { delegate }, 1);
    },
    chat() {
      const answer = runner(worker(0), undefined, 0);
      const messages = [];
      return async () => {
        messages.push({ role: "user", content: TEXT });
        messages.push({ role: "assistant", content: await answer(messages) });
      };
    },
    close() {},
  };
}
