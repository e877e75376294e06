export const CONTENDERS = {
  teamlog: { title: "teamlog", module: "teamlog", options: { durability: "power" } },
  adapter: {
    title: "teamlog, AI SDK adapter",
    module: "teamlog",
    options: { durability: "power", adapter: true },
  },
  process: { title: 'teamlog, `"process"`', module: "teamlog", options: { durability: "process" } },
  processAdapter: {
    title: 'teamlog, `"process"`, adapter',
    module: "teamlog",
    options: { durability: "process", adapter: true },
  },
  langgraph: { title: "LangGraph, delta mode", module: "langgraph" },
  aiSdk: { title: "AI SDK, stores nothing", module: "ai-sdk" },
};
