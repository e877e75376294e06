import { rmSync } from "node:fs";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { listJobs, sqlite, unwrap } from "teamlog";
import { call, say } from "teamlog/testing";
import { expect, test } from "vitest";
import {
  allEvents,
  anyTool,
  mailIn,
  ofType,
  scripted,
  statusWhere,
  toolOutputs,
} from "../support/agents.ts";
import { tempFile } from "../support/stores.ts";

const EFFECTS = ["read_only", "idempotent", "external"];
const NAMES = ["ann", "constructor", "7"];

const step = fc.array(fc.constantFrom(...EFFECTS, "send"), { minLength: 1, maxLength: 2 });
const scenarios = fc.record({
  members: fc.array(
    fc.record({ via: fc.constantFrom("start", "ask"), steps: fc.array(step, { maxLength: 2 }) }),
    { minLength: 1, maxLength: 3 },
  ),
  concurrent: fc.integer({ min: 1, max: 4 }),
  /** Whether the process lives long enough after its last commit to act on it. */
  actsBeforeDying: fc.boolean(),
});

function teamFor({ members, concurrent }, act) {
  const tools = EFFECTS.map((effect) =>
    anyTool(effect, effect, (_input, { effectKey }) => act(effect, effectKey)),
  );
  const team = members.map(({ steps }, index) => {
    const move = (kind, step, place) =>
      kind === "send"
        ? call("send", { to: "lead", body: `note ${index}.${step}.${place}` })
        : call(kind);
    return scripted(
      NAMES[index],
      [
        ...steps.map((kinds, step) => kinds.map((kind, place) => move(kind, step, place))),
        say(`result ${index}`),
      ],
      { tools },
    );
  });
  const delegations = members.map(({ via }, index) =>
    call(via, { member: NAMES[index], task: "Work." }),
  );
  return scripted("lead", ({ step }) => (step === 0 ? delegations : say("done")), {
    team,
    limits: { concurrent },
  });
}

/** Lets a number of commits through, and fails all later ones: to the log, that is a crash. */
function allowCommits(db, commits) {
  db.exec(`create table allowed (commits); insert into allowed values (${commits})`);
  for (const change of ["insert", "update"]) {
    db.exec(`create trigger count_${change} before ${change} on teams begin
      select raise(abort, 'crash') from allowed where commits = 0;
      update allowed set commits = commits - 1;
    end`);
  }
}

async function expectWholeJob({ members }, { status, thread, team }, effects) {
  expect(status).toBe("completed");
  const planned = (kind) =>
    members.flatMap(({ steps }) => steps.flat()).filter((one) => one === kind).length;
  expect(effects.external).toHaveLength(planned("external"));
  for (const effect of EFFECTS) expect(new Set(effects[effect]).size).toBe(planned(effect));

  const messages = await thread.messages();
  const heard = [...mailIn(messages).map(({ body }) => body), ...toolOutputs(messages)];
  expect(heard.filter((text) => /^result/.test(text)).sort()).toEqual(
    members.map((_, index) => `result ${index}`),
  );
  const notes = heard.filter((text) => /^note/.test(text));
  expect([notes.length, new Set(notes).size]).toEqual([planned("send"), planned("send")]);

  const events = await allEvents(team);
  const calls = ofType(events, "model_response").flatMap(({ data }) =>
    data.content.filter(({ type }) => type === "tool-call"),
  );
  expect(ofType(events, "tool_result")).toHaveLength(calls.length);
  const live = await team.status();
  expect(live.usage.requests).toBe(ofType(events, "model_request").length);
  expect(await statusWhere(team, () => true)).toEqual(live);
}

/** Says whether the job took more commits than were allowed. */
async function crashAndResume(scenario, path, commits) {
  const [dying, next] = [1, 2].map(() => sqlite(path, { durability: "process" }));
  await listJobs(dying);
  const db = new Sqlite(path);
  try {
    allowCommits(db, commits);
    const effects = Object.fromEntries(EFFECTS.map((effect) => [effect, []]));
    const lead = teamFor(scenario, (effect, key) => {
      const isDead = db.prepare("select commits from allowed").get().commits === 0;
      if (scenario.actsBeforeDying || !isDead) effects[effect].push(key);
    });
    const { thread, result } = await lead.submit("Go.", { store: dying });
    const crashed = await result.then(
      () => false,
      (error) => error.name === "StoreError" || Promise.reject(error),
    );

    db.exec("update allowed set commits = -1; update leases set expires_at = 0");
    let resumed = await lead.resume({ thread: thread.id, store: next });
    if (resumed.status === "parked") {
      for (const { id } of resumed.pending)
        unwrap(await resumed.thread.settle(id, { ran: effects.external.includes(id) }));
      resumed = await lead.resume({ thread: resumed.thread });
    }
    await expectWholeJob(scenario, resumed, effects);
    return crashed;
  } finally {
    db.close();
    await Promise.all([dying.close(), next.close()]);
    rmSync(path);
  }
}

test("after a crash at any commit, no external effect repeats and all reaches the lead once", async () => {
  const path = tempFile();
  const property = fc.asyncProperty(scenarios, async (scenario) => {
    let commits = 1;
    while (await crashAndResume(scenario, path, commits)) commits += 1;
    expect(commits).toBeGreaterThan(3);
  });
  await fc.assert(property, { seed: 2027, numRuns: 30 });
});
