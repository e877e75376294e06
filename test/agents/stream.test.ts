import { firstValueFrom, lastValueFrom, takeWhile, toArray } from "rxjs";
import { agent, model, openTeam, unwrap } from "teamlog";
import { call, say } from "teamlog/testing";
import { expect, test } from "vitest";
import {
  allEvents,
  answering,
  anyTool,
  collect,
  gate,
  memberOf,
  scripted,
  statusWhere,
} from "../support/agents.ts";
import { finish, sdkModel, text } from "../support/sdk-models.ts";
import { openStore, tempFile } from "../support/stores.ts";

const eventsIn = (items) => items.filter(({ kind }) => kind === "event").map(({ event }) => event);
const label = (item) =>
  item.kind === "event" ? item.event.type : `${item.kind} ${item.text ?? ""}`.trim();

const leadOf = (helper) =>
  scripted(
    "lead",
    ({ step }) => (step % 2 === 0 ? call("ask", { member: "helper", task: "Help." }) : say("done")),
    { team: [helper] },
  );
const lead = leadOf(answering("helper", "helped"));

test("a stream has every event of the job and each member's live text, for every reader", async () => {
  const stream = lead.stream("Go.", { store: openStore() });
  const [iterated, observed] = await Promise.all([
    collect(stream),
    firstValueFrom(stream.items$.pipe(toArray())),
  ]);
  const { team, thread } = await stream.result;
  expect(eventsIn(iterated)).toEqual(await allEvents(team));
  expect(eventsIn(observed)).toEqual(eventsIn(iterated));
  expect(eventsIn(await collect(stream))).toEqual(eventsIn(iterated));
  expect(new Set(eventsIn(iterated).map(({ member }) => member))).toEqual(
    new Set(["lead", "helper"]),
  );
  expect(iterated.filter(({ kind }) => kind === "delta")).toEqual([
    { kind: "delta", member: "helper", thread: expect.any(String), text: "helped" },
    { kind: "delta", member: "lead", thread: thread.id, text: "done" },
  ]);
});

test("a stream on a thread has only its own job", async () => {
  const { thread } = await lead.run("One.", { store: openStore() });
  const stream = lead.stream("Two.", { thread });
  const { job } = await stream.result;
  await lead.run("Three.", { thread });
  const events = eventsIn(await collect(stream));
  expect([events[0].type, events.at(-1).type]).toEqual(["user_input", "job_ended"]);
  expect(new Set(events.map((event) => event.job))).toEqual(new Set([job]));
});

test("text lies between its request and its response, and a retried attempt's is withdrawn", async () => {
  const flaky = model(sdkModel([text("half"), [...text("whole"), finish()]]), { retryDelayMs: 0 });
  const items = await collect(
    agent({ name: "solo", model: flaky }).stream("Go.", { store: openStore() }),
  );
  expect(items.map(label).filter((name) => /^(model|delta|reset)/.test(name))).toEqual([
    "model_request",
    "delta half",
    "reset",
    "model_failed",
    "model_request",
    "delta whole",
    "model_response",
  ]);
});

test("text arrives while the model is still writing", async () => {
  const rest = gate();
  async function* slowly() {
    yield* text("first");
    await rest.pass();
    yield finish();
  }
  const stream = agent({ name: "solo", model: sdkModel([slowly()]) }).stream("Go.", {
    store: openStore(),
  });
  for await (const item of stream) if (item.kind === "delta") rest.open();
  expect((await stream.result).output).toBe("first");
});

test("leaving the loop, or never reading, neither stalls nor cancels the run", async () => {
  const store = openStore();
  const left = lead.stream("Go.", { store });
  for await (const _item of left) break;
  expect((await left.result).status).toBe("completed");
  expect((await lead.stream("Go.", { store }).result).status).toBe("completed");
});

test("a reader that falls far behind has partial text withdrawn, and still gets every event", async () => {
  const flood = gate();
  async function* parts() {
    yield { type: "text-delta", id: "0", delta: "a" };
    await flood.pass();
    for (let count = 0; count < 25_000; count += 1)
      yield { type: "text-delta", id: "0", delta: "b" };
    yield finish();
  }
  const stream = agent({ name: "solo", model: sdkModel([parts()]) }).stream("Go.", {
    store: openStore(),
  });
  const labels = [];
  for await (const item of stream) {
    labels.push(label(item));
    if (item.kind !== "delta") continue;
    flood.open();
    await stream.result;
  }
  expect(labels.slice(labels.indexOf("delta a"))).toEqual([
    "delta a",
    "reset",
    "model_response",
    "run_ended",
    "task_ended",
    "job_ended",
  ]);
});

test("joining a running team at every cursor, from any store, gives no gap and no repeat", async () => {
  const path = tempFile();
  const halfway = gate();
  const helper = scripted(
    "helper",
    async ({ step }) => {
      if (step === 50) await halfway.pass();
      return step < 100 ? call("look") : say("helped");
    },
    { tools: [anyTool("look", "read_only", () => "seen")] },
  );
  const { team, result } = await leadOf(helper).submit("Go.", { store: openStore(path) });
  await halfway.reached;

  const elsewhere = unwrap(await openTeam(openStore(path), team.id));
  const cursors = Array.from({ length: (await team.status()).position + 10 }, (_, after) => after);
  const follow = (after) =>
    lastValueFrom(
      [team, elsewhere][after % 2].events$({ after }).pipe(
        takeWhile(({ type }) => type !== "job_ended", true),
        toArray(),
      ),
    );
  const followers = cursors.map(follow);
  halfway.open();
  await result;

  const hashes = (await allEvents(team)).map(({ hash }) => hash);
  for (const [after, events] of (await Promise.all(followers)).entries()) {
    expect(events.map(({ hash }) => hash)).toEqual(hashes.slice(after));
    expect(events.every(({ member }) => member === "lead" || member === "helper")).toBe(true);
  }
});

test("status shows who does what, live and from another store, and ends when the store closes", async () => {
  const path = tempFile();
  const looking = gate();
  const helper = scripted("helper", [call("look"), say("helped")], {
    tools: [anyTool("look", "read_only", looking.pass)],
  });
  const { team, result } = await leadOf(helper).submit("Go.", { store: openStore(path) });
  const otherStore = openStore(path);
  const elsewhere = unwrap(await openTeam(otherStore, team.id));
  const last = lastValueFrom(elsewhere.status$);

  const during = await statusWhere(
    elsewhere,
    (status) => memberOf(status, "helper").current[0]?.phase === "calling",
  );
  expect(during).toEqual(await team.status());
  expect(during).toMatchObject({
    tasks: { in_progress: 2 },
    members: [
      {
        name: "lead",
        role: "leader",
        state: "waiting",
        current: [{ subject: "Go.", tools: ["ask"] }],
      },
      {
        name: "helper",
        role: "executor",
        state: "working",
        current: [{ subject: "Help.", tools: ["look"] }],
        usage: { requests: 1 },
      },
    ],
  });

  looking.open();
  await result;
  await statusWhere(elsewhere, ({ tasks }) => tasks.completed === 2);
  await new Promise((resolve) => setTimeout(resolve, 100));
  await otherStore.close();
  expect(await last).toEqual(await team.status());
  expect(memberOf(await last, "helper")).toMatchObject({
    state: "idle",
    lastResult: { status: "completed", summary: "helped" },
  });
});
