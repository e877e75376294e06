import { listJobs, openThread, unwrap } from "teamlog";
import { call, say } from "teamlog/testing";
import { describe, expect, test } from "vitest";
import {
  allEvents,
  answering,
  anyTool,
  gate,
  never,
  ofType,
  scripted,
  toolOutputs,
  untilAborted,
  userTexts,
} from "../support/agents.ts";
import { openStore, tempFile } from "../support/stores.ts";

/** A lead whose member makes one call. `behave` gets the number of the attempt and the signal. */
function team(effect, behave, more = {}) {
  const started = gate();
  const keys = [];
  const act = anyTool(
    "act",
    effect,
    (_input, { effectKey, signal }) => {
      started.open();
      return behave(keys.push(effectKey), signal);
    },
    { graceMs: 50, ...more },
  );
  const ann = scripted(
    "ann",
    ({ step, messages }) =>
      step === 0 ? call("act", { cents: 5 }) : say(`${toolOutputs(messages)}`),
    { tools: [act] },
  );
  const lead = scripted(
    "lead",
    ({ step, messages }) =>
      step === 0 ? call("ask", { member: "ann", task: "Act." }) : say(`${toolOutputs(messages)}`),
    { team: [ann] },
  );
  return { lead, keys, started: started.pass() };
}

const hangsOnce = (attempt) => (attempt === 1 ? never() : "acted");

async function aborted(effect, behave, store = openStore()) {
  const { lead, keys, started } = team(effect, behave);
  const controller = new AbortController();
  const running = lead.run("Go.", { store, signal: controller.signal });
  await started;
  controller.abort();
  const result = await running;
  expect(result.status).toBe("aborted");
  return { lead, keys, store, thread: result.thread };
}

describe("cancel", () => {
  test.each(["this store", "another store"])(
    "from %s ends the job and aborts its tools",
    async (where) => {
      const path = tempFile();
      const signals = [];
      const { lead, started } = team(
        "read_only",
        (_attempt, signal) => signals.push(signal) && never(),
      );
      const { thread, result } = await lead.submit("Go.", { store: openStore(path) });
      await started;
      const principal = { issuer: "sso", tenant: "local", subject: "admin" };
      const handle =
        where === "this store"
          ? thread
          : unwrap(await openThread(openStore(path), thread.id, { principal }));
      expect(await handle.cancel()).toEqual({ ok: true, value: undefined });

      const { status, team: cancelled } = await result;
      expect([status, signals[0].aborted]).toEqual(["cancelled", true]);
      expect((await cancelled.status()).tasks).toMatchObject({ in_progress: 0, cancelled: 2 });
      expect(ofType(await allEvents(cancelled), "task_stopping")[0].actor).toBe(
        where === "this store" ? "person:api/operator" : "person:sso/admin",
      );
      expect((await lead.resume({ thread })).status).toBe("cancelled");
      expect((await lead.run("Again.", { thread })).output).toMatch(/^cancelled: /);
    },
  );

  test("is final: late output changes nothing, and a second cancel does nothing", async () => {
    const late = gate();
    const slow = scripted("slow", () => late.pass().then(() => say("late")), { team: [] });
    const { thread, team, result } = await slow.submit("Go.", { store: openStore() });
    await late.reached;
    await thread.cancel();
    expect(await result).toMatchObject({
      status: "cancelled",
      usage: { requests: 1, estimatedRequests: 1 },
    });
    const before = await team.status();
    late.open();
    expect((await thread.cancel()).ok).toBe(true);
    expect(await team.status()).toEqual(before);
  });

  test.each([
    [
      "tells how it went",
      (_attempt, signal) => untilAborted(signal).catch(() => "paid"),
      { output: "paid" },
      "completed",
    ],
    ["says nothing", never, { error: { code: "unknown_outcome" } }, "parked"],
  ])("waits out the grace of an external call that %s", async (_how, behave, recorded, next) => {
    const { lead, started, keys } = team("external", behave);
    const { thread, team: handle, result } = await lead.submit("Go.", { store: openStore() });
    await started;
    await thread.cancel();
    expect((await lead.run("Next.", { thread })).status).toBe(next);
    expect((await result).status).toBe("cancelled");
    expect(ofType(await allEvents(handle), "tool_result")[0]).toMatchObject({
      member: "ann",
      data: recorded,
    });
    expect(keys).toHaveLength(1);
  });

  test("ends a job that nobody drives", async () => {
    const { thread, store } = await aborted("external", never);
    await thread.cancel();
    expect((await listJobs(store)).items).toMatchObject([{ status: "cancelled" }]);
  });
});

describe("signal", () => {
  test.each(["read_only", "idempotent"])(
    "leaves a %s call to run again on resume, with the same key",
    async (effect) => {
      const { lead, keys, thread, store } = await aborted(effect, (attempt, signal) =>
        attempt === 1 ? untilAborted(signal) : "acted",
      );
      expect((await listJobs(store, { status: "aborted" })).items).toHaveLength(1);
      expect(await lead.resume({ thread })).toMatchObject({
        status: "completed",
        output: "acted",
        usage: { requests: 4 },
      });
      expect(keys).toEqual([keys[0], keys[0]]);
    },
  );

  test("keeps the result of an external call that returns within its grace", async () => {
    const { lead, keys, thread } = await aborted("external", (_attempt, signal) =>
      untilAborted(signal).catch(() => "paid"),
    );
    expect((await lead.resume({ thread })).output).toBe("paid");
    expect(keys).toHaveLength(1);
  });

  test("that has already aborted records the input and calls no model", async () => {
    const echo = answering("echo", "ok");
    const result = await echo.run("Go.", { store: openStore(), signal: AbortSignal.abort() });
    expect(result).toMatchObject({ status: "aborted", usage: { requests: 0 } });
    expect(await echo.resume({ thread: result.thread })).toMatchObject({
      output: "ok",
      job: result.job,
    });
  });

  test("is followed by a cancel when new input comes", async () => {
    const { lead, keys, thread, store } = await aborted("read_only", never);
    expect((await lead.run("Next.", { thread })).status).toBe("completed");
    expect((await listJobs(store)).items.map(({ status }) => status)).toEqual([
      "cancelled",
      "completed",
    ]);
    expect(keys).toHaveLength(1);
  });

  test("is what closing the store amounts to", async () => {
    const path = tempFile();
    const store = openStore(path);
    const { lead, started } = team("read_only", hangsOnce);
    const { thread, result } = await lead.submit("Go.", { store });
    await started;
    await store.close();
    expect((await result).status).toBe("aborted");
    expect((await lead.resume({ thread: thread.id, store: openStore(path) })).output).toBe("acted");
  });
});

describe("an unknown outcome", () => {
  async function parked() {
    const job = await aborted("external", hangsOnce);
    const result = await job.lead.resume({ thread: job.thread });
    expect(result.pending).toEqual([
      {
        id: job.keys[0],
        kind: "unknown_outcome",
        member: "ann",
        tool: "act",
        input: { cents: 5 },
        task: "t2",
      },
    ]);
    return { ...job, team: result.team, id: job.keys[0] };
  }

  test("parks the job, and resuming changes nothing until it is settled", async () => {
    const { lead, thread, team, store, keys } = await parked();
    const before = await team.status();
    expect(before.pending).toHaveLength(1);
    expect((await lead.resume({ thread })).status).toBe("parked");
    expect(await team.status()).toEqual(before);
    expect((await listJobs(store, { status: "parked" })).items).toHaveLength(1);
    expect(keys).toHaveLength(1);
  });

  test.each([
    [{ ran: true, result: "receipt 7" }, /^receipt 7$/, 1],
    [{ ran: true }, /had its effect/, 1],
    [{ ran: false }, /^acted$/, 2],
  ])("settled as %j goes on accordingly, and only once", async (outcome, output, attempts) => {
    const { lead, thread, id, keys } = await parked();
    expect((await thread.settle(id, outcome)).ok).toBe(true);
    expect((await thread.settle(id, outcome)).error.code).toBe("not_found");
    expect((await lead.resume({ thread })).output).toMatch(output);
    expect(keys).toEqual(Array(attempts).fill(id));
  });

  test("refuses a settlement that is wrong, and says what waits", async () => {
    const { thread, id } = await parked();
    expect((await thread.settle("other", { ran: true })).error.message).toContain(id);
    for (const outcome of [undefined, {}, { ran: "yes" }, { ran: false, result: 1 }]) {
      expect((await thread.settle(id, outcome)).error.code).toBe("invalid_input");
    }
    expect((await thread.settle(id, { ran: true, result: 1n })).error.code).toBe("invalid_result");
  });

  test("makes new input wait, which then goes on in place of the parked job", async () => {
    const { lead, thread, id, keys, store } = await parked();
    const waiting = await lead.run("Next.", { thread });
    expect(waiting).toMatchObject({ status: "parked", pending: [{ id }] });
    await thread.settle(id, { ran: true });
    expect(await lead.resume({ thread })).toMatchObject({ status: "completed", job: waiting.job });
    expect(userTexts(await thread.messages())).toEqual(["Go.", "Next."]);
    expect((await listJobs(store)).items.map(({ status }) => status)).toEqual([
      "cancelled",
      "completed",
    ]);
    expect(keys).toHaveLength(1);
  });

  test("is given up by whoever cancels the parked job", async () => {
    const { lead, thread, team } = await parked();
    await thread.cancel();
    expect((await team.status()).pending).toEqual([]);
    expect(userTexts(await thread.messages()).at(-1)).toMatch(
      /act.* of ann .*may have had its effect/s,
    );
    expect((await lead.run("Next.", { thread })).status).toBe("completed");
  });

  /** A leader that fails while its member's payment hangs. */
  function failing(name) {
    const paying = gate();
    const ann = scripted("ann", [call("pay", { cents: 5 })], {
      tools: [anyTool("pay", "external", () => paying.open() ?? never(), { graceMs: 10 })],
    });
    return scripted(
      name,
      ({ step, messages }) => {
        if (step === 0) return call("start", { member: "ann", task: "Pay." });
        return userTexts(messages).includes("Next.")
          ? say("ok")
          : paying.pass().then(() => Promise.reject(new Error("boom")));
      },
      { team: [ann] },
    );
  }

  test("outlasts a job that fails, holds up new input, and once settled is told to the lead", async () => {
    const lead = failing("lead");
    const { status, team, thread } = await lead.run("Go.", { store: openStore() });
    const { pending } = await team.status();
    expect([status, pending]).toMatchObject(["failed", [{ member: "ann", tool: "pay" }]]);
    expect(await lead.run("Next.", { thread })).toMatchObject({ status: "parked", pending });
    unwrap(await thread.settle(pending[0].id, { ran: true, result: "receipt 7" }));
    expect((await lead.resume({ thread })).output).toBe("ok");
    expect(userTexts(await thread.messages()).at(-1)).toMatch(
      /^<notice>.*pay\({"cents":5}\) of ann .* ran: receipt 7/s,
    );
    expect((await team.status()).pending).toEqual([]);
  });

  test("below a leader that fails parks the job, before the lead can have the work done again", async () => {
    const lead = scripted("lead", [call("ask", { member: "middle", task: "Pay." }), say("done")], {
      team: [failing("middle")],
    });
    const { pending, thread } = await lead.run("Go.", { store: openStore() });
    unwrap(await thread.settle(pending[0].id, { ran: false }));
    expect((await lead.resume({ thread })).output).toBe("done");
    expect(toolOutputs(await thread.messages())).toEqual([expect.stringMatching(/^task_failed/)]);
  });

  test("does not stop other members, and can be settled while they work", async () => {
    const bobWorks = gate();
    const store = openStore();
    const ann = scripted("ann", [call("pay"), say("paid")], {
      tools: [anyTool("pay", "external", never, { timeoutMs: 10, graceMs: 0 })],
    });
    const bob = scripted("bob", () => bobWorks.pass().then(() => say("worked")));
    const asks = ["ann", "bob"].map((member) => call("ask", { member, task: "Go." }));
    const stream = scripted("lead", [asks, say("done")], { team: [ann, bob] }).stream("Go.", {
      store,
    });
    for await (const { event } of stream) {
      if (event?.type === "tool_outcome_unknown") {
        const thread = unwrap(await openThread(store, event.stream));
        unwrap(await thread.settle(`${event.stream}-${event.data.call}`, { ran: true }));
      }
      if (event?.type === "task_ended") bobWorks.open();
    }
    expect((await stream.result).status).toBe("completed");
  });
});

test("resume refuses a definition that lacks a member with open work, and loses nothing", async () => {
  const { lead, thread } = await aborted("read_only", hangsOnce);
  await expect(answering("lead", "ok", { team: [] }).resume({ thread })).rejects.toMatchObject({
    code: "invalid_config",
    message: expect.stringContaining('"ann"'),
  });
  expect((await lead.resume({ thread })).output).toBe("acted");
});
