export const finish = (unified = "stop", input = 10, output = 5) => ({
  type: "finish",
  finishReason: { unified },
  usage: { inputTokens: { total: input }, outputTokens: { total: output } },
});

export const text = (delta) => [
  { type: "text-start", id: "0" },
  { type: "text-delta", id: "0", delta },
  { type: "text-end", id: "0" },
];

export const rawCall = (toolName, input, toolCallId = "call") => ({
  type: "tool-call",
  toolCallId,
  toolName,
  input,
});

/** An AI SDK model object that streams the given parts, one list for each request. */
export function sdkModel(replies, specificationVersion = "v3") {
  const calls = [];
  return {
    specificationVersion,
    provider: "test",
    modelId: "test",
    calls,
    async doStream(options) {
      const parts = replies[calls.push(options) - 1];
      return { stream: ReadableStream.from(parts) };
    },
  };
}
