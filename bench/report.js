/** The benchmark's two tables, in Markdown. */
import { CONTENDERS } from "./contenders.js";

const COLUMNS = {
  "loop 20, µs a step": (all) => all.loop20.stepUs,
  "loop 200": (all) => all.loop200.stepUs,
  "loop 1,000": (all) => all.loop1000.stepUs,
  "its store, MB": (all) => all.loop1000.storedMb,
  "team in turn, runs/s": (all) => all.teamInTurn.runsPerSecond,
  "team at once, runs/s": (all) => all.teamAtOnce.runsPerSecond,
  "its peak memory, MB": (all) => all.teamAtOnce.peakMb,
  "chat turn 300, ms": (all) => all.chat.turnMs,
  "cold, ms": (all) => all.cold.processMs,
};

const atLeast = (goal) => ({ text: `at least ${goal}×`, isMet: (ratio) => ratio >= goal });
const atMost = (goal) => ({ text: `at most ${goal}×`, isMet: (ratio) => ratio <= goal });

/** Each is given teamlog's figures at default durability and at `"process"`, and the peers'. */
const TARGETS = [
  [
    "team at once, against LangGraph",
    atLeast(20),
    ({ full, langgraph }) => full.teamAtOnce.runsPerSecond / langgraph.teamAtOnce.runsPerSecond,
  ],
  [
    "team at once, against the AI SDK",
    atLeast(2),
    ({ full, aiSdk }) => full.teamAtOnce.runsPerSecond / aiSdk.teamAtOnce.runsPerSecond,
  ],
  [
    "team in turn, against LangGraph",
    atLeast(10),
    ({ full, langgraph }) => full.teamInTurn.runsPerSecond / langgraph.teamInTurn.runsPerSecond,
  ],
  [
    "loop 1,000, against LangGraph",
    atLeast(5),
    ({ full, langgraph }) => langgraph.loop1000.stepUs / full.loop1000.stepUs,
  ],
  [
    'loop 1,000, `"process"`, against LangGraph',
    atLeast(20),
    ({ relaxed, langgraph }) => langgraph.loop1000.stepUs / relaxed.loop1000.stepUs,
  ],
  [
    'loop 1,000, `"process"`, against the AI SDK',
    atLeast(2),
    ({ relaxed, aiSdk }) => aiSdk.loop1000.stepUs / relaxed.loop1000.stepUs,
  ],
  [
    "cost of a step at 1,000, against one at 200",
    atMost(1.2),
    ({ full }) => full.loop1000.stepUs / full.loop200.stepUs,
  ],
  [
    "storage of loop 1,000, smaller than LangGraph's",
    atLeast(10),
    ({ full, langgraph }) => langgraph.loop1000.storedMb / full.loop1000.storedMb,
  ],
  [
    "chat turn 300, against LangGraph",
    atLeast(20),
    ({ full, langgraph }) => langgraph.chat.turnMs / full.chat.turnMs,
  ],
  [
    "cold, against LangGraph",
    atLeast(1.5),
    ({ full, langgraph }) => langgraph.cold.processMs / full.cold.processMs,
  ],
  [
    "peak memory of team at once, smaller than LangGraph's",
    atLeast(2),
    ({ full, langgraph }) => langgraph.teamAtOnce.peakMb / full.teamAtOnce.peakMb,
  ],
];

export const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

export function table(header, rows) {
  return [header, header.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}

export function report(results) {
  const figures = Object.entries(results).map(([name, all]) => [
    CONTENDERS[name].title,
    ...Object.values(COLUMNS).map((read) => figure(read(all))),
  ]);
  const variants = [
    { ...results, full: results.teamlog, relaxed: results.process },
    { ...results, full: results.adapter, relaxed: results.processAdapter },
  ];
  const ratios = TARGETS.map(([measure, goal, ratioOf]) => [
    measure,
    goal.text,
    ...variants
      .map(ratioOf)
      .map((ratio) => `${figure(ratio)}×${goal.isMet(ratio) ? "" : " (short)"}`),
  ]);
  return [
    table(["", ...Object.keys(COLUMNS)], figures),
    table(["Measure", "Goal", "Scripted model", "AI SDK adapter"], ratios),
  ].join("\n\n");
}
