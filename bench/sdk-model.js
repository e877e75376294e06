/** A stateless AI SDK model with no latency, which follows a plan from script.js. */

const usage = {
  inputTokens: { total: 100, noCache: 100, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 50, text: 50, reasoning: 0 },
};

/** The step is read from the last call's id, so the model's own cost does not grow with the prompt. */
function stepOf(prompt) {
  const results = prompt.findLast((message) => message.role === "tool");
  return results ? Number(results.content[0].toolCallId.split("_")[1]) + 1 : 0;
}

function reply(plan, prompt, stepless) {
  const step = stepless ? 0 : stepOf(prompt);
  const planned = plan(step);
  if (typeof planned === "string") {
    return { content: [{ type: "text", text: planned }], finishReason: { unified: "stop" }, usage };
  }
  const content = planned.map(({ tool, input }, index) => ({
    type: "tool-call",
    toolCallId: `call_${step}_${index}`,
    toolName: tool,
    input: JSON.stringify(input),
  }));
  return { content, finishReason: { unified: "tool-calls" }, usage };
}

function streamParts(part) {
  if (part.type !== "text") return part;
  return [
    { type: "text-start", id: "0" },
    { type: "text-delta", id: "0", delta: part.text },
    { type: "text-end", id: "0" },
  ];
}

export function sdkModel(plan) {
  return {
    specificationVersion: "v4",
    provider: "bench",
    modelId: "instant",
    supportedUrls: {},
    async doGenerate({ prompt, tools }) {
      return { ...reply(plan, prompt, !tools), warnings: [] };
    },
    async doStream({ prompt, tools }) {
      const { content, ...finish } = reply(plan, prompt, !tools);
      const stream = new ReadableStream({
        start(controller) {
          for (const part of content.flatMap(streamParts)) controller.enqueue(part);
          controller.enqueue({ type: "finish", ...finish });
          controller.close();
        },
      });
      return { stream };
    },
  };
}
