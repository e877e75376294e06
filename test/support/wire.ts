/** A local server that speaks the providers' formats, behind a proxy that injects faults. */
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { LLMock } from "@copilotkit/aimock";
import { onTestFinished, vi } from "vitest";

export const KEY = "sk-test-0123456789abcdef";
export const USAGE = { input: 100, output: 7 };

const usage = {
  input_tokens: USAGE.input,
  output_tokens: USAGE.output,
  prompt_tokens: USAGE.input,
  completion_tokens: USAGE.output,
  total_tokens: USAGE.input + USAGE.output,
};

const STREAM_HEADERS = { "content-type": "text/event-stream" };

/** Each fault is given the response, and the events that a healthy server would send. */
export const faults = {
  status:
    (code, headers = {}, message = "try later") =>
    (response) => {
      response.writeHead(code, { "content-type": "application/json", ...headers });
      response.end(JSON.stringify({ type: "error", error: { type: "api_error", message } }));
    },
  reset: (response) => response.socket.resetAndDestroy(),
  /** Ends properly after some of the events. A negative count leaves off that many. */
  cut: (count) => (response, events) =>
    response.writeHead(200, STREAM_HEADERS).end(events.slice(0, count).join("")),
  resetAfter: (count) => (response, events) => {
    response
      .writeHead(200, STREAM_HEADERS)
      .write(events.slice(0, count).join(""), () => response.socket.destroy());
  },
  stallAfter:
    (count, onStall = () => {}) =>
    (response, events) => {
      response
        .writeHead(200, STREAM_HEADERS)
        .write(`: open\n\n${events.slice(0, count).join("")}`, () => onStall(events.length));
    },
  rewrite: (change) => (response, events) =>
    response.writeHead(200, STREAM_HEADERS).end(change(events).join("")),
};

/** `reply` gets each request in OpenAI's chat shape, whatever format it came in. */
export async function wireServer(reply) {
  const mock = new LLMock({ host: "127.0.0.1", port: 0, chunkSize: 8 });
  mock.on({ predicate: () => true }, async (request) => ({ usage, ...(await reply(request)) }));
  await mock.start();

  const wire = { requests: [], faults: [], served: 0, url: "" };
  const proxy = createServer(async (request, response) => {
    const body = await json(request);
    wire.requests.push({ path: request.url, headers: request.headers, body, time: Date.now() });
    const fault = wire.faults.shift();
    const headers = { "content-type": "application/json" };
    const upstream = await fetch(mock.url + request.url, {
      method: "POST",
      headers,
      body: JSON.stringify(body),
    });
    const events = (await upstream.text()).split(/(?<=\n\n)/);
    if (fault) return fault(response, events);
    wire.served += 1;
    response.writeHead(upstream.status, STREAM_HEADERS).end(events.join(""));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    proxy.closeAllConnections();
    proxy.close();
    await mock.stop();
  });

  wire.url = `http://127.0.0.1:${proxy.address().port}/v1`;
  for (const provider of [
    "ANTHROPIC",
    "OPENAI",
    "XAI",
    "OPENROUTER",
    "OLLAMA",
    "OPENAI_COMPATIBLE",
  ]) {
    vi.stubEnv(`${provider}_BASE_URL`, wire.url);
    vi.stubEnv(`${provider}_API_KEY`, KEY);
  }
  return wire;
}

export const toolCall = (name, input, id = undefined) => ({
  name,
  arguments: JSON.stringify(input),
  id,
});

export const repliesIn = ({ messages }) =>
  messages.filter(({ role }) => role === "assistant").length;
