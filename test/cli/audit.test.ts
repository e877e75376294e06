import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { model } from "teamlog";
import { say, scriptedModel } from "teamlog/testing";
import { expect, test } from "vitest";
import { answering, never, ofType, scripted } from "../support/agents.ts";
import { teamlog } from "../support/processes.ts";
import { ACME, forge, recordJob, shop } from "../support/recordings.ts";
import { openStore, tempFile, tempFolder } from "../support/stores.ts";

const jsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

async function output(...args) {
  const { code, stdout, stderr } = await teamlog(args.map(String)).ended;
  expect([code, stderr]).toEqual([0, ""]);
  return stdout;
}

test("log gives a pipe JSON Lines, and a terminal a line for each event", async () => {
  const { path, events } = await recordJob();
  expect(jsonLines(await output("log", "--store", path))).toEqual(events);
  const text = await output("log", "--store", path, "--plain");
  expect(text.trim().split("\n")).toHaveLength(events.length + 1);
  expect(text).toMatch(
    /lead +operator asks "About order 42\.".*billing +calls look\(order: 42\).*look gives "LEDGER-LINE".*job j1 completed: "It is paid\."/s,
  );
});

test("log filters by type, member, job, thread, position and count", async () => {
  const { path, thread } = await recordJob();
  const { job } = await shop.run("Again.", { thread });
  const shown = async (...flags) =>
    jsonLines(await output("log", "--store", path, ...flags)).map(
      ({ member, type }) => `${member} ${type}`,
    );
  expect(await shown("--type", "TOOL_*, user_input", "--member", "billing", "--job", job)).toEqual([
    "billing tool_started",
    "billing tool_result",
  ]);
  expect(await shown("--thread", "h2", "--limit", 1)).toEqual(["billing thread_opened"]);
  expect(await shown("--after", 5, "--since", "1h", "--last", 1)).toEqual(["lead job_ended"]);
  expect(await output("log", "--store", path, "--since", "2999-01-01")).toBe("");
});

test("log --follow goes on with another process's events", async () => {
  const { path, thread } = await recordJob();
  const following = teamlog([
    "log",
    "--store",
    path,
    "--follow",
    "--type",
    "job_ended",
    "--limit",
    "2",
  ]);
  await following.nextLine();
  const { job } = await shop.run("Again.", { thread });
  expect(JSON.parse(await following.nextLine()).job).toBe(job);
  expect((await following.ended).code).toBe(0);
});

test("replay and explain show a moment, its causes, and what the model saw", async () => {
  const { path, events } = await recordJob({ principal: ACME });
  const [{ position, cause }] = ofType(events, "tool_started");
  expect(await output("replay", "--store", path, "--at", position, "--plain")).toMatch(
    /after event \d+.*billing +working +calling look.*t2 for billing, in run r2: "Is it paid\?"/s,
  );
  expect(JSON.parse(await output("replay", "--store", path))).toMatchObject({
    position: events.length,
    queue: { tasks: [] },
  });
  expect(await output("explain", position, "--store", path, "--summary")).toMatch(
    /goes back to user\/1 \(issuer sso\/eu, tenant acme\).*asks "About order 42.*starts look/s,
  );
  expect(await output("explain", cause, "--prompt", "--store", path, "--plain")).toMatch(
    /system\n {2}Check payments\..*user\n.*Is it paid\?/s,
  );
});

test("verify keeps a head in a file, and with it finds a cut-off log", async () => {
  const { path, events } = await recordJob();
  const headFile = join(tempFolder(), "head");
  expect(await output("verify", "--store", path, "--plain", "--save-head", headFile)).toContain(
    `${events.length} events of 1 team are whole`,
  );
  expect(await output("verify", "--store", path, "--plain", "--head", headFile)).toContain(
    "agree with the given head",
  );
  forge(path, "delete from events where position > 9");
  const { code, stdout, stderr } = await teamlog([
    "verify",
    "--store",
    path,
    "--head",
    readFileSync(headFile, "utf8"),
  ]).ended;
  expect([code, JSON.parse(stdout).error.position]).toEqual([1, 10]);
  expect(stderr).toMatch(/^teamlog: Event 10 .* is missing.*\n$/);
});

test("export, verify and import move a team, through a file or a pipe", async () => {
  const { path, lines } = await recordJob();
  const file = join(tempFolder(), "team.jsonl");
  expect(await output("export", "--store", path)).toBe(lines.join(""));
  await output("export", "--store", path, "--out", file);
  expect((await teamlog(["export", "--store", path, "--out", file]).ended).stderr).toContain(
    "new file",
  );
  const { head } = JSON.parse(await output("verify", file));
  expect(JSON.parse(await output("import", file, "--store", tempFile(), "--head", head)).head).toBe(
    head,
  );

  const target = tempFile();
  const piped = teamlog(["import", "-", "--store", target]);
  piped.child.stdin.end(lines.slice(0, 5).join(""));
  expect(await piped.ended).toMatchObject({ code: 1, stderr: expect.stringContaining("Line 6: ") });
  expect(existsSync(target)).toBe(false);
});

test("archive moves what is older than a time", async () => {
  const { path } = await recordJob();
  const to = tempFolder();
  expect(
    await output("archive", "--store", path, "--before", "30d", "--to", to, "--plain"),
  ).toContain("Nothing");
  expect(
    await output("archive", "--store", path, "--before", "0s", "--to", to, "--plain"),
  ).toContain("Moved 1 team");
  await output("verify", join(to, readdirSync(to)[0]));
  expect(await output("log", "--store", path, "--plain", "--last", 1)).toContain(
    "data is moved to",
  );
});

test("usage adds up ended and open jobs, by member, job or team", async () => {
  const { path, store, usage, team } = await recordJob();
  const priced = await answering("lead", "", {
    model: model(scriptedModel([say("ok")]), { price: { input: 1_000, output: 0 } }),
  }).run("Hi.", { store });
  const controller = new AbortController();
  await scripted("lead", () => controller.abort() ?? never()).run("Hi.", {
    store,
    signal: controller.signal,
  });
  const report = async (...flags) => JSON.parse(await output("usage", "--store", path, ...flags));
  expect((await report()).rows.map(({ name, requests }) => `${name} ${requests}`).sort()).toEqual([
    "billing 2",
    "lead 4",
  ]);
  expect((await report("--by", "job")).rows).toHaveLength(3);
  expect(usage).toMatchObject((await report("--by", "team", "--team", team.id)).total);
  expect((await report("--since", "2999-01-01")).rows).toEqual([]);
  expect(await output("usage", "--store", path, "--plain")).toContain(
    `$${priced.usage.costUsd.toFixed(4)}`,
  );
});

test("the store is TEAMLOG_STORE or the nearest .threads, and the team is named by its start, or last", async () => {
  const folder = tempFolder();
  const store = openStore(join(folder, ".threads"));
  const [first, second] = [await shop.run("One.", { store }), await shop.run("Two.", { store })];
  const cwd = join(folder, "deep", "down");
  mkdirSync(cwd, { recursive: true });
  const teamShown = async (name, options) =>
    JSON.parse((await teamlog(["replay", "--team", name], options).ended).stdout).team.id;
  expect(await teamShown("last", { cwd })).toBe(second.team.id);
  expect(
    await teamShown(first.team.id.slice(0, 8).toUpperCase(), {
      env: { TEAMLOG_STORE: join(folder, ".threads") },
    }),
  ).toBe(first.team.id);
  expect(await teamlog(["log"], { cwd }).ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`${second.team.id}, ${first.team.id}`),
  });
});

test("control characters in a model's or a user's text never reach the terminal", async () => {
  const hostile = "a\u001b[2Jb\u009b2Jc\u202ed\u0008";
  const { path, events } = await recordJob(
    { principal: { ...ACME, subject: "x\u202ey" } },
    answering("lead", hostile, { team: [], instructions: hostile }),
  );
  const [{ position }] = ofType(events, "model_response");
  for (const args of [
    ["log"],
    ["replay"],
    ["explain", position],
    ["explain", position, "--prompt"],
    ["export"],
  ]) {
    for (const format of ["--plain", "--json"])
      expect(await output(...args, "--store", path, format)).not.toMatch(
        /[^\P{Cc}\n]|\p{Bidi_Control}/u,
      );
  }
});

test("wrong usage and refusals exit with 2 and 1, say what to do in one line, and create no store", async () => {
  const { path } = await recordJob();
  const cwd = tempFolder();
  const text = join(tempFolder(), "notes.txt");
  writeFileSync(text, "Dear diary");
  const cases = [
    [["log"], 1, "no store"],
    [["verify"], 1, "no store"],
    [["import", "missing.jsonl"], 1, "cannot be read"],
    [["import", text, "--plain"], 1, "not the header"],
    [["log", "--store", path, "--team", "zzzzzz"], 1, "No team"],
    [["log", "--store", path, "--type", "tool_reslut"], 2, "tool_result"],
    [["log", "--store", path, "--member", "biling"], 2, "billing"],
    [["log", "--store", path, "--job", "j9"], 2, "j1 to j1"],
    [["verify", "--store", path, "--save-head", "nope/head"], 1, "cannot be saved"],
    [["log", "--store", path, "--limit", "-1"], 2, "whole number"],
    [["replay", "--store", path, "--at", "01/02/2027"], 2, "2027-01-31"],
    [["explain", "999", "--store", path], 1, "no event 999"],
    [["verify", "--store", path, "--head", "abc"], 2, "team:position:hash"],
    [["archive", "--store", path, "--before", "30d"], 2, "--discard"],
  ];
  for (const [args, code, named] of cases) {
    const ended = await teamlog(args, { cwd }).ended;
    expect([args, ended.code, ended.stderr]).toEqual([
      args,
      code,
      expect.stringMatching(/^teamlog: [^\n]*\n$/),
    ]);
    expect(ended.stderr).toContain(named);
  }
  expect(readdirSync(cwd)).toEqual([]);
});
