import { copyFileSync } from "node:fs";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { exportLog, importLog, listJobs, sqlite, unwrap, verify } from "teamlog";
import { simulate } from "teamlog/testing";
import { expect, test } from "vitest";
import { collect } from "../support/agents.ts";
import { ALL_FAULTS, SHAPES } from "../support/random-teams.ts";
import { HASHED, sha256 } from "../support/recordings.ts";
import { openStore, tempFile } from "../support/stores.ts";

const FIELDS = [...HASHED, "hash", "data"];

function edited(value) {
  if (typeof value === "number") return value + 100_000;
  if (typeof value === "string") return `${value}x`;
  return value === null ? "-" : { ...value, forged: true };
}

/** Each changes the events around `at`, and gives the position that must be named. */
const TAMPERINGS = {
  edit(events, at, other) {
    const field = FIELDS[other % FIELDS.length];
    events[at] = { ...events[at], [field]: edited(events[at][field]) };
    return at + 1;
  },
  strip(events, at) {
    events[at] = { ...events[at], data: sha256(JSON.stringify(events[at].data)) };
    return at + 1;
  },
  drop(events, at) {
    events.splice(at, 1);
    return at + 1;
  },
  swap(events, at, other) {
    const second = (at + 1 + (other % (events.length - 1))) % events.length;
    [events[at], events[second]] = [events[second], events[at]];
    return Math.min(at, second) + 1;
  },
  repeat(events, at) {
    events.splice(at, 0, events[at]);
    return at + 2;
  },
  cut(events, at) {
    events.length = at;
    return at + 1;
  },
};

const tamperings = fc.record({
  history: fc.nat(5),
  kind: fc.constantFrom(...Object.keys(TAMPERINGS)),
  at: fc.nat(),
  other: fc.nat(),
  /** A careful forger renumbers the events, and makes the store or the export end where they do. */
  coversTracks: fc.boolean(),
});

async function histories() {
  const recorded = [];
  for (let seed = 0; recorded.length < 6; seed += 1) {
    const { store, result, events } = await simulate({
      team: SHAPES.flat,
      faults: ALL_FAULTS,
      seed,
    });
    if (events.length < 60) continue;
    const lines = await collect(exportLog(store, { team: result.team }));
    const path = tempFile();
    const onDisk = sqlite(path);
    const { head, team } = unwrap(await importLog(onDisk, lines));
    await onDisk.close();
    recorded.push({ lines, path, head, team });
  }
  return recorded;
}

function tamper(lines, { kind, at, other }, renumbers) {
  const events = lines.slice(1, -1).map((line) => JSON.parse(line));
  const position = TAMPERINGS[kind](events, at % events.length, other);
  return {
    position,
    events:
      renumbers && kind !== "edit"
        ? events.map((event, index) => ({ ...event, position: index + 1 }))
        : events,
  };
}

test("verify names the place of any edit, drop, swap, repeat or cut in the database", async () => {
  const recorded = await histories();
  const copy = tempFile();
  const property = fc.asyncProperty(tamperings, async (tampering) => {
    const { lines, path, head, team } = recorded[tampering.history];
    // Rows have no order but their positions, so a swap or a repeat has to renumber them.
    const { events, position } = tamper(
      lines,
      tampering,
      tampering.coversTracks || /swap|repeat/.test(tampering.kind),
    );
    copyFileSync(path, copy);
    const db = new Sqlite(copy);
    db.exec("pragma synchronous = off; drop trigger events_refuse_delete; delete from events");
    const insert = db.prepare(
      `insert into events (${FIELDS}) values (${FIELDS.map((field) => `@${field}`)})`,
    );
    for (const event of events) insert.run({ ...event, data: JSON.stringify(event.data) });
    if (tampering.coversTracks)
      db.exec(`update teams set position = ${events.length}; delete from snapshots`);
    db.close();

    const store = sqlite(copy);
    const result = await verify(store, { head }).finally(() => store.close());
    expect(result.error).toMatchObject({
      code: "log_corrupt",
      team,
      position,
      message: expect.stringContaining(`Event ${position} `),
    });
  });
  await fc.assert(property, { seed: 2027, numRuns: 600 });
});

test("verify and importLog name its line in an export too, and nothing is imported", async () => {
  const recorded = await histories();
  const store = openStore();
  const property = fc.asyncProperty(tamperings, async (tampering) => {
    const { lines, head, team } = recorded[tampering.history];
    const { events, position } = tamper(lines, tampering, tampering.coversTracks);
    const last = events.at(-1);
    const trailer =
      tampering.coversTracks && last
        ? JSON.stringify({ head: `${team}:${last.position}:${last.hash}` })
        : lines.at(-1);
    const forged = [lines[0], ...events.map((event) => JSON.stringify(event)), trailer];

    const expected = {
      code: "log_corrupt",
      position,
      message: expect.stringMatching(new RegExp(`^Line \\d+: Event ${position} `)),
    };
    for (const { error } of [
      await verify(forged, { head }),
      await importLog(store, forged, { head }),
    ]) {
      expect(error).toMatchObject({ ...expected, line: position + 1 });
    }
  });
  await fc.assert(property, { seed: 2027, numRuns: 600 });
  expect([(await listJobs(store)).items, unwrap(await verify(store)).events]).toEqual([[], 0]);
});
