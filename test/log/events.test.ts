import { openTeam, unwrap } from "teamlog";
import { call, say } from "teamlog/testing";
import { expect, test } from "vitest";
import { allEvents, answering, looping, ofType, scripted } from "../support/agents.ts";
import { program } from "../support/processes.ts";
import { hashOf } from "../support/recordings.ts";
import { failCommitsAfter, openStore, query, tempFile } from "../support/stores.ts";

const lead = scripted("lead", [call("ask", { member: "helper", task: "Help." }), say("done")], {
  team: [answering("helper", "helped")],
});

/** Checks the rows of every team by the documented rules, with none of the package's code. */
function expectWholeLog(path) {
  const last = new Map();
  const seqs = new Map();
  for (const row of query(path, "select * from events order by team, position")) {
    const previous = last.get(row.team) ?? { position: 0, hash: "", time: 0 };
    const { team, position, stream, seq, time, cause } = row;
    expect(row.hash).toBe(hashOf(previous.hash, row, row.data));
    expect([position, seq]).toEqual([previous.position + 1, (seqs.get(stream) ?? 0) + 1]);
    expect(time).toBeGreaterThanOrEqual(previous.time);
    expect(cause ?? 0).toBeLessThan(position);
    last.set(team, row);
    seqs.set(stream, seq);
  }
  expect(last.size).toBeGreaterThan(0);
}

async function recorded(agent = lead) {
  const path = tempFile();
  const result = await agent.run("Go. \u0000 \ud800 🙂", { store: openStore(path) });
  return {
    path,
    result,
    reopen: async () => unwrap(await openTeam(openStore(path), result.team.id)),
  };
}

test("one hash chain runs along a team's gapless positions, across all its streams", async () => {
  const { path } = await recorded();
  expectWholeLog(path);
  expect(query(path, "select distinct stream from events")).toHaveLength(3);
});

test("every event's causes lead back to the user's input", async () => {
  const events = await allEvents((await recorded()).result.team);
  const [input] = ofType(events, "user_input");
  for (let event of events.filter(({ position }) => position > input.position)) {
    while (event.cause !== null) event = events[event.cause - 1];
    expect(event).toBe(input);
  }
});

test("data can be read with plain SQL, and the database refuses to change it", async () => {
  const { path } = await recorded();
  const answers = query(
    path,
    "select data ->> '$.outcome.output' as output from events where type = 'job_ended'",
  );
  expect(answers).toEqual([{ output: "done" }]);
  expect(() => query(path, "update events set data = '{}'")).toThrow("append-only");
  expect(() => query(path, "delete from events")).toThrow("append-only");
});

test("events given to callers are frozen through and through", async () => {
  const { result } = await recorded();
  for (const events of [await result.thread.events(), await allEvents(result.team)]) {
    const [input] = ofType(events, "user_input");
    expect([input, input.data, input.data.content[0]].map(Object.isFrozen)).toEqual([
      true,
      true,
      true,
    ]);
  }
});

test("instructions and results are stored once, however many requests hold them", async () => {
  const { path } = await recorded(looping(20));
  const rowsWith = (text) => query(path, "select 1 from events where instr(data, ?)", text).length;
  expect([rowsWith("INSTRUCTIONS"), rowsWith("RESULT")]).toEqual([1, 20]);
});

test.each([
  [
    "an unknown type",
    "update events set type = 'time_travel' where position = 5",
    "format_too_new",
  ],
  ["a newer version", "update events set version = 2 where position = 5", "format_too_new"],
  ["broken data", "update events set data = '{' where position = 5", "log_corrupt"],
  ["a gap", "delete from events where position = 5", "log_corrupt"],
])("%s is an error that names the event, and is never skipped", async (_fault, damage, code) => {
  const { path, reopen } = await recorded();
  for (const change of ["update", "delete"]) query(path, `drop trigger events_refuse_${change}`);
  query(path, damage);
  await expect((await reopen()).status()).rejects.toMatchObject({
    code,
    message: expect.stringContaining("Event 5 "),
  });
});

test("a long history opens from its snapshot, and the same without it", async () => {
  const { path, result, reopen } = await recorded(looping(400));
  const live = await result.team.status();
  const [snapshot] = query(path, "select state ->> '$.head.position' as position from snapshots");
  expect(live.position - snapshot.position).toBeLessThan(500);
  expect(await (await reopen()).status()).toEqual(live);
  query(path, "update snapshots set version = 0, state = 'of another shape'");
  expect(await (await reopen()).status()).toEqual(live);
});

test("a commit that fails writes nothing, in any of the teams that share it", async () => {
  const path = tempFile();
  const store = openStore(path);
  await answering("echo", "ok").run("Creates the store.", { store });
  const before = query(path, "select count(*) as events from events");
  const repair = failCommitsAfter(path, 3);
  const outcomes = await Promise.allSettled([
    lead.run("One.", { store }),
    lead.run("Two.", { store }),
  ]);
  expect(outcomes.map(({ reason }) => reason.code)).toEqual([
    "store_unavailable",
    "store_unavailable",
  ]);
  expect(query(path, "select count(*) as events from events")).toEqual(before);
  expect(query(path, "select id from jobs")).toHaveLength(1);
  repair();
  expect((await lead.run("Three.", { store })).status).toBe("completed");
});

test("eight processes create, migrate and write one new file at once", async () => {
  const path = tempFile();
  const startAt = Date.now() + 2_500;
  const ended = await Promise.all(
    Array.from({ length: 8 }, () => program("writer", path, startAt).ended),
  );
  expect(ended.map(({ code, stderr }) => [code, stderr])).toEqual(Array(8).fill([0, ""]));
  const reports = ended.map(({ stdout }) => JSON.parse(stdout));
  expect(reports.flatMap(({ statuses }) => statuses)).toEqual(Array(88).fill("completed"));
  expect(new Set(reports.map(({ job }) => job)).size).toBe(1);
  expect(query(path, "select id from jobs where status = 'completed'")).toHaveLength(1 + 8 * 15);
  expectWholeLog(path);
});

test("two stores of one process share a new file", async () => {
  const path = tempFile();
  const results = await Promise.all(
    [1, 2, 3].map(() => lead.run("Go.", { store: openStore(path) })),
  );
  expect(results.map(({ status }) => status)).toEqual(Array(3).fill("completed"));
  expectWholeLog(path);
});
