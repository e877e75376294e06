import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { ConfigError, listJobs, openThread, StoreError, sqlite } from "teamlog";
import { expect, test } from "vitest";
import { answering } from "../support/agents.ts";
import { node, ROOT } from "../support/processes.ts";
import { openStore, query, tempFile, tempFolder } from "../support/stores.ts";

const echo = answering("echo", "ok");
const runIn = (path) => echo.run("Hello.", { store: openStore(path) });
const modeOf = (path) => statSync(path).mode & 0o777;

test("a folder holds the database and a .gitignore, private to the user", async () => {
  const folder = join(tempFolder(), "deep", ".threads");
  await runIn(folder);
  expect(readFileSync(join(folder, ".gitignore"), "utf8")).toBe("*\n");
  expect(modeOf(folder)).toBe(0o700);
  for (const file of ["teamlog.db", "teamlog.db-wal"])
    expect(modeOf(join(folder, file))).toBe(0o600);
});

test("a folder that holds other things is not hidden from git", async () => {
  const folder = join(tempFolder(), "my.project");
  mkdirSync(folder);
  writeFileSync(join(folder, "notes.txt"), "mine");
  await runIn(folder);
  expect(readdirSync(folder)).toContain("teamlog.db");
  expect(readdirSync(folder)).not.toContain(".gitignore");
});

test("a path with an extension is the file itself, and nothing is created before first use", async () => {
  const path = tempFile();
  const store = openStore(path);
  expect(existsSync(path)).toBe(false);
  await echo.run("Hello.", { store });
  expect(statSync(path).isFile()).toBe(true);
});

test("a script exits by itself, having used .threads in its folder and printed no warning", async () => {
  const cwd = tempFolder();
  const ended = await node([`${ROOT}test/programs/leaves-handles-open.js`], { cwd }).ended;
  expect(ended).toMatchObject({ code: 0, stdout: "completed\n", stderr: "" });
  expect((await listJobs(openStore(join(cwd, ".threads")))).items).toHaveLength(21);
});

test("an unwritable path is named, and the same store works once it is repaired", async () => {
  const obstacle = join(tempFolder(), "obstacle");
  writeFileSync(obstacle, "");
  const store = openStore(join(obstacle, "store"));
  const failure = await echo.run("Hello.", { store }).catch((error) => error);
  expect(failure).toBeInstanceOf(StoreError);
  expect(failure).toMatchObject({
    code: "store_unavailable",
    message: expect.stringContaining(obstacle),
  });
  rmSync(obstacle);
  expect((await echo.run("Hello.", { store })).status).toBe("completed");
});

test.each([
  ["no database", "not_a_store", (path) => writeFileSync(path, "Dear diary, ".repeat(100))],
  ["one byte of text", "not_a_store", (path) => writeFileSync(path, "x")],
  [
    "another program's database",
    "not_a_store",
    (path) => query(path, "create table events (name)"),
  ],
  [
    "a newer format",
    "format_too_new",
    async (path) => {
      const store = sqlite(path);
      await echo.run("Hello.", { store });
      await store.close();
      query(path, "update teamlog_format set version = 2");
    },
  ],
])("a file that is %s is refused and left as it was", async (_kind, code, prepare) => {
  const path = tempFile();
  await prepare(path);
  const before = readFileSync(path);
  await expect(runIn(path)).rejects.toMatchObject({
    name: "StoreError",
    code,
    message: expect.stringContaining(path),
  });
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("a closed store says so", async () => {
  const store = openStore();
  const { thread } = await echo.run("Hello.", { store });
  await store.close();
  await expect(echo.run("Hello.", { store })).rejects.toMatchObject({ code: "store_closed" });
  await expect(openThread(store, thread.id)).rejects.toMatchObject({ code: "store_closed" });
});

test.each([[""], ["store", { durability: "none" }], ["store", { lease: 1 }], [undefined]])(
  "sqlite(%j, %j) is refused",
  (path, options = {}) => {
    expect(() => sqlite(path, options)).toThrow(ConfigError);
  },
);
