import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { teamlog } from "../support/processes.ts";
import { tempFolder } from "../support/stores.ts";
import { repliesIn, toolCall, wireServer } from "../support/wire.ts";

const run = (args, env = {}) => teamlog(args, { env }).ended;

test("the demo reports what is really in the folder, says that it is scripted, and leaves nothing", async () => {
  const [folder, temporary] = [tempFolder(), tempFolder()];
  writeFileSync(
    join(folder, "Readme.md"),
    "\uFEFF# Kiln\r\n\r\nFires \u001b[2Jpots evenly.\u0008\r\n",
  );
  writeFileSync(join(folder, "glaze.py"), `# ${"TO"}DO mix\n`);
  const { code, stdout, stderr } = await run(["demo", folder], { TMPDIR: temporary });
  expect([code, stderr]).toEqual([0, ""]);
  for (const shown of [
    "scripted models",
    "working",
    "mapper: 2 files",
    'says: "Fires pots evenly."',
    "1 note",
    "glaze.py",
    "the same state",
  ]) {
    expect(stdout).toContain(shown);
  }
  expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
  expect([readdirSync(folder).length, readdirSync(temporary)]).toEqual([2, []]);
});

test("the demo copes with an empty folder", async () => {
  expect(await run(["demo", tempFolder()])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("no files"),
  });
});

test("with --model, the demo runs on that model", async () => {
  const wire = await wireServer((request) => {
    if (repliesIn(request) > 0) return { content: "From the wire." };
    const isLead = request.tools.some((tool) => tool.function.name === "start");
    return {
      toolCalls: [
        isLead
          ? toolCall("start", { member: "mapper", task: "Map." })
          : toolCall("glob", { pattern: "*" }),
      ],
    };
  });
  const { code, stdout } = await run([
    "demo",
    tempFolder(),
    "--model",
    "anthropic/claude-sonnet-4-5",
  ]);
  expect([code, wire.requests.length]).toEqual([0, 5]);
  expect(stdout).toContain("From the wire.");
  expect(stdout).not.toContain("scripted");
});

test.each([
  [["demo", "no-such-folder"], 2, "not a folder"],
  [["demo", "--modle", "x"], 2, "--model"],
  [["dmeo"], 2, "demo"],
  [["demo", "--model", "openai/gpt-5"], 1, "OPENAI_API_KEY"],
  [["demo", "--model", ""], 1, "provider/model"],
])("teamlog %j exits with %i and one line that says what to do", async (args, code, named) => {
  const ended = await run(args);
  expect(ended).toMatchObject({ code, stdout: "", stderr: expect.stringContaining(named) });
  expect(ended.stderr.trim().split("\n")).toHaveLength(1);
});
