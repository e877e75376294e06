import { setTimeout as sleep } from "node:timers/promises";
import { agent, explain, promptAt, replay, unwrap } from "teamlog";
import { describe, expect, test } from "vitest";
import { allEvents, looping, never, ofType, scripted } from "../support/agents.ts";
import { ACME, forge, recordJob, shop } from "../support/recordings.ts";
import { finish, sdkModel, text } from "../support/sdk-models.ts";
import { openStore, query } from "../support/stores.ts";

describe("replay", () => {
  test("gives team, queue and thread state as of an event", async () => {
    const { store, team, events, job, thread } = await recordJob({ principal: ACME });
    const [started] = ofType(events, "tool_started");
    const then = unwrap(await replay(store, { team: team.id, at: started }));
    expect(then).toMatchObject({
      position: started.position,
      time: started.time,
      team: {
        tenant: "acme",
        jobs: [{ id: job, status: "running", principal: ACME, usage: { requests: 2 } }],
      },
      queue: {
        tasks: [
          { assignee: "lead", run: "r1" },
          { assignee: "billing", parent: "t1", inbox: [] },
        ],
      },
      threads: [
        { id: thread.id, calls: [{ tool: "ask", status: "asking" }] },
        { calls: [{ tool: "look", status: "started" }] },
      ],
    });
    expect(await then.messages(thread.id)).toEqual((await thread.messages()).slice(0, 2));
  });

  test("takes a time, as a Date or as text", async () => {
    const { store, team, events, thread } = await recordJob();
    const end = new Date(events.at(-1).time);
    await sleep(5);
    await shop.run("Again.", { thread });
    const positionAt = async (at) => unwrap(await replay(store, { team, at })).position;
    expect([
      await positionAt(end),
      await positionAt(end.toISOString()),
      await positionAt("2001-01-01"),
    ]).toEqual([events.length, events.length, 0]);
    await expect(positionAt("2001-01-01T10:00")).rejects.toThrow("with its zone");
  });

  test("trusts no snapshot", async () => {
    const { store, team, path } = await recordJob();
    const live = await team.status();
    query(path, "insert into snapshots values (?, 1, '{}')", team.id);
    expect(unwrap(await replay(store, { team })).status).toEqual(live);
  });
});

test("each audit refuses an event past the end, and another tenant's team", async () => {
  const { store, team, events } = await recordJob({ principal: ACME });
  const audits = [
    (event, options) => replay(store, { team, at: event, ...options }),
    (event, options) => explain(store, event, options),
    (event, options) => promptAt(store, event, options),
  ];
  const [request] = ofType(events, "model_request");
  for (const audit of audits) {
    expect((await audit(request, { principal: ACME })).ok).toBe(true);
    expect((await audit(request, { principal: { ...ACME, tenant: "globex" } })).error.code).toBe(
      "not_found",
    );
    expect((await audit({ team: team.id, position: 999 }, {})).error.message).toContain(
      `1 to ${events.length}`,
    );
  }
});

describe("explain", () => {
  test("leads from a member's effect back to the person who asked", async () => {
    const { store, events } = await recordJob({ principal: ACME });
    const { chain, principal, omitted } = unwrap(
      await explain(store, ofType(events, "tool_started")[0]),
    );
    expect([principal, omitted]).toEqual([ACME, 0]);
    expect(chain.map(({ member, type }) => `${member} ${type}`)).toEqual([
      "lead user_input",
      "lead model_request",
      "lead model_response",
      "lead message_sent",
      "billing message_received",
      "billing model_request",
      "billing model_response",
      "billing tool_started",
    ]);
  });

  test("leads from a cancelled job to the person who cancelled it", async () => {
    const store = openStore();
    const { thread, team, result } = await scripted("lead", never, { team: [] }).submit("Go.", {
      store,
      principal: ACME,
    });
    await thread.cancel();
    await result;
    const { chain, principal } = unwrap(await explain(store, (await allEvents(team)).at(-1)));
    expect([chain[0].type, principal]).toEqual(["task_stopping", ACME]);
  });

  test("keeps both ends of a very long chain, and counts the rest", async () => {
    const { store, events } = await recordJob({}, looping(400));
    const { chain, omitted } = unwrap(await explain(store, events.at(-1)));
    expect([chain[0].type, chain.at(-1).type, chain.length, omitted]).toEqual([
      "user_input",
      "job_ended",
      1_000,
      204,
    ]);
  });
});

describe("promptAt", () => {
  test("gives each request the definition of its day, and withholds what the engine withheld", async () => {
    const signed = [
      { type: "reasoning-start", id: "0", providerMetadata: { test: { signature: "SIGNED" } } },
      ...text("one"),
      finish(),
    ];
    const own = sdkModel([signed, [...text("two"), finish()]]);
    const foreign = { ...sdkModel([[...text("three"), finish()]]), provider: "other" };
    const store = openStore();
    const first = agent({ name: "solo", model: own, instructions: "Old." });
    const { thread } = await first.run("One.", { store });
    await first.run("Two.", { thread });
    await agent({ name: "solo", model: foreign, instructions: "New." }).run("Three.", { thread });

    const prompts = await Promise.all(
      ofType(await thread.events(), "model_response").map(async (reply) =>
        unwrap(await promptAt(store, reply)),
      ),
    );
    expect(prompts.map(({ messages }) => messages)).toEqual(
      [...own.calls, ...foreign.calls].map(({ prompt }) => prompt),
    );
    expect(
      prompts.map(
        ({ model, messages }) => `${model} ${JSON.stringify(messages).includes("SIGNED")}`,
      ),
    ).toEqual(["test/test false", "test/test true", "other/test false"]);
  });

  test.each(["Check payments.", "Is it paid?", "LEDGER-LINE"])(
    "notices when %j is not what the model was given",
    async (original) => {
      const { store, path, events } = await recordJob();
      forge(path, `update events set data = replace(data, '${original}', 'FORGED')`);
      const request = ofType(events, "model_request").findLast(
        ({ member }) => member === "billing",
      );
      expect((await promptAt(store, request)).error).toMatchObject({
        code: "log_corrupt",
        message: expect.stringContaining("digest"),
      });
    },
  );

  test("says what kind of event it needs", async () => {
    const { store, events } = await recordJob();
    expect((await promptAt(store, events[0])).error).toMatchObject({
      code: "invalid_input",
      message: expect.stringContaining("model_request"),
    });
  });
});
