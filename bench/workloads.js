/**
 * Each workload is given a way to open its contender on a new store, and gives its figures.
 * A first run, not timed, creates the store: that cost is the cold workload's.
 */
import assert from "node:assert/strict";
import { counts, MEMBER_STEPS, MEMBERS } from "./script.js";

const SAMPLES = 3;
const WARM_UP_MS = 2_000;

function median(values) {
  return values.toSorted((first, second) => first - second)[Math.floor(values.length / 2)];
}

/** The median of each figure. */
export function medians(samples) {
  const names = Object.keys(samples[0]);
  return Object.fromEntries(names.map((name) => [name, median(samples.map((one) => one[name]))]));
}

/** Times the work, and asserts that it made the calls that it should have. */
async function timed(work, { model, mostModel = model, tool }) {
  Object.assign(counts, { model: 0, tool: 0 });
  const start = performance.now();
  await work();
  const elapsedMs = performance.now() - start;
  assert.equal(counts.tool, tool);
  assert.ok(counts.model >= model && counts.model <= mostModel, `${counts.model} model calls`);
  return elapsedMs;
}

async function repeat(times, work) {
  for (let done = 0; done < times; done += 1) await work();
}

/** Warms up on the same work, and then gives the median of each figure. */
async function sampled(sample) {
  const warmUntil = performance.now() + WARM_UP_MS;
  do await sample();
  while (performance.now() < warmUntil);
  const samples = [];
  await repeat(SAMPLES, async () => samples.push(await sample()));
  return medians(samples);
}

/** Every length of loop runs 1,000 steps in all, so that its samples are alike in noise. */
const loop = (steps) => (withStore) =>
  sampled(() =>
    withStore(async (contender) => {
      const runs = 1_000 / steps;
      const run = contender.loop(steps);
      await contender.loop(1)();
      const elapsedMs = await timed(() => repeat(runs, run), {
        model: runs * (steps + 1),
        tool: runs * steps,
      });
      return { stepUs: (elapsedMs * 1_000) / (runs * steps) };
    }),
  );

/** A lead that does not wait in a call takes a turn after `start`, and at most one for each result. */
function teamCalls(runs) {
  const members = MEMBERS.length * (MEMBER_STEPS + 1);
  return {
    model: runs * (members + 2),
    mostModel: runs * (members + 2 + MEMBERS.length),
    tool: runs * MEMBERS.length * MEMBER_STEPS,
  };
}

const team = (runs, schedule) => (withStore) =>
  sampled(() =>
    withStore(async (contender) => {
      const run = contender.team();
      await run();
      const elapsedMs = await timed(() => schedule(runs, run), teamCalls(runs));
      return { runsPerSecond: (runs * 1_000) / elapsedMs };
    }),
  );

const atOnce = (runs, run) => Promise.all(Array.from({ length: runs }, () => run()));

const CHAT_TURNS = 300;

/** One turn is too short to time alone, so this is the median of the last eleven. */
const chat = (withStore) =>
  sampled(() =>
    withStore(async (contender) => {
      const turn = contender.chat();
      const times = [];
      await repeat(CHAT_TURNS, async () => times.push(await timed(turn, { model: 1, tool: 0 })));
      return { turnMs: median(times.slice(-11)) };
    }),
  );

/** The caller times the whole process. */
const cold = (withStore) =>
  withStore(async (contender) => ({
    runMs: await timed(contender.loop(1), { model: 2, tool: 1 }),
  }));

export const WORKLOADS = {
  loop20: loop(20),
  loop200: loop(200),
  loop1000: loop(1_000),
  teamInTurn: team(20, repeat),
  teamAtOnce: team(50, atOnce),
  chat,
  cold,
};
