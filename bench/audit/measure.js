/** Times one piece of audit or simulation work, in a process of its own, and prints its figures as JSON. */
import assert from "node:assert/strict";
import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import {
  agent,
  exportLog,
  importLog,
  listJobs,
  replay,
  sqlite,
  tool,
  unwrap,
  verify,
} from "../../dist/index.js";
import { call, checkTeam, randomModel, say, scriptedModel } from "../../dist/testing/index.js";
import Sqlite from "../../node_modules/better-sqlite3/lib/index.js";
import { z } from "../../node_modules/zod/index.js";
import { MEMBER_STEPS, MEMBERS, TEXT } from "../script.js";

const EVENTS = 1_000_000;
const HISTORIES = 2_000;
const WARM_UP_HISTORIES = 500;
const secondsSince = (start) => (performance.now() - start) / 1_000;
const [name, file] = process.argv.slice(2);

const lookUp = (effect, execute) =>
  tool({
    name: "look_up",
    description: "Look up a page.",
    input: z.object({ page: z.number() }),
    effect,
    execute,
  });
const looking = (steps) =>
  scriptedModel(({ step }) => (step < steps ? call("look_up", { page: step }) : say(TEXT)));

/** Starts every member when it is given input, and otherwise answers. */
const leading = (members) =>
  scriptedModel(({ messages }) =>
    messages.at(-1).content[0].text === "Go."
      ? members.map((member) => call("start", { member, task: TEXT }))
      : say(TEXT),
  );

async function onStore(path, work) {
  const store = sqlite(path, { durability: "process" });
  const [job] = (await listJobs(store, { limit: 1 })).items;
  return work(store, job?.team).finally(() => store.close());
}

async function simulated(modelOf, faults) {
  const names = MEMBERS.slice(0, 3);
  function team(sim) {
    const tools = [lookUp("external", () => sim.yield().then(() => TEXT))];
    return agent({
      name: "lead",
      model: modelOf(() => leading(names)),
      team: names.map((name) => agent({ name, model: modelOf(() => looking(1)), tools })),
    });
  }
  await checkTeam({ team, faults, runs: WARM_UP_HISTORIES, seed: -WARM_UP_HISTORIES });

  let events = 0;
  const property = (history) => {
    events += history.status.position;
  };
  const start = performance.now();
  await checkTeam({ team, faults, property, runs: HISTORIES, seed: 1 });
  return { histories: HISTORIES, events, seconds: secondsSince(start) };
}

const FAULTS = ["crash", "pause", "model_error", "tool_error", "stop", "abort"];

const WORK = {
  /** One team that runs the team workload over and over on one thread. */
  record: () =>
    onStore(file, async (store) => {
      const tools = [lookUp("read_only", () => TEXT)];
      const lead = agent({
        name: "lead",
        model: leading(MEMBERS),
        team: MEMBERS.map((name) => agent({ name, model: looking(MEMBER_STEPS), tools })),
      });
      for (let result; ; ) {
        result = await lead.run("Go.", { store, thread: result?.thread });
        assert.equal(result.status, "completed");
        const { position } = await result.team.status();
        if (position >= EVENTS) return { events: position };
      }
    }),
  read() {
    let events = 0;
    for (const row of new Sqlite(file).prepare("select * from events").iterate())
      events += JSON.parse(row.data) ? 1 : 0;
    return { events };
  },
  verify: () => onStore(file, async (store) => ({ events: unwrap(await verify(store)).events })),
  replay: () =>
    onStore(file, async (store, team) => ({
      events: unwrap(await replay(store, { team })).position,
    })),
  export: () =>
    onStore(file, (store, team) =>
      pipeline(exportLog(store, { team }), createWriteStream(`${file}.jsonl`)),
    ),
  import: () =>
    onStore(`${file}.${process.pid}.db`, async (store) => ({
      events: unwrap(await importLog(store, createReadStream(`${file}.jsonl`))).events,
    })),
  scripted: () => simulated((script) => script(), []),
  scriptedWithFaults: () => simulated((script) => script(), FAULTS),
  randomWithFaults: () => simulated(() => randomModel(), FAULTS),
};

const start = performance.now();
const counts = await WORK[name]();
console.log(
  JSON.stringify({
    seconds: secondsSince(start),
    ...counts,
    peakMb: process.resourceUsage().maxRSS / 1_000,
  }),
);
