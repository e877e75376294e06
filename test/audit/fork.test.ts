import { setTimeout as sleep } from "node:timers/promises";
import { openThread, promptAt, unwrap, verify } from "teamlog";
import { call, rerun, say } from "teamlog/testing";
import { expect, test } from "vitest";
import {
  allEvents,
  anyTool,
  gate,
  ofType,
  scripted,
  toolOutputs,
  userTexts,
} from "../support/agents.ts";
import { ACME, recordJob } from "../support/recordings.ts";
import { openStore } from "../support/stores.ts";

const echo = scripted(
  "echo",
  ({ step, messages }) => say(`${step}: ${userTexts(messages).join(" ")}`),
  { team: [] },
);

test("a fork is a new thread of the same team, and neither branch sees the other's later turns", async () => {
  const { thread, team, path, store } = await recordJob({}, echo);
  const [reply] = ofType(await thread.events(), "model_response");
  await echo.run("two", { thread });
  const branch = unwrap(await thread.fork({ at: reply }));
  expect(await branch.messages()).toEqual((await thread.messages()).slice(0, 2));

  const forked = await echo.run("other", { thread: branch });
  expect([forked.output, forked.team.id, forked.thread.id]).toEqual([
    "1: About order 42. other",
    team.id,
    branch.id,
  ]);
  expect((await echo.run("three", { thread })).output).toBe("2: About order 42. two three");

  const twig = unwrap(await branch.fork());
  const last = await echo.run("last", { thread: twig.id, store: openStore(path) });
  expect(last.output).toBe("2: About order 42. other last");
  const prompt = unwrap(await promptAt(store, ofType(await twig.events(), "model_request")[0]));
  expect(userTexts(prompt.messages)).toEqual(["About order 42.", "other", "last"]);
  expect([
    (await verify(store)).ok,
    (await rerun(store, { job: last.job, agent: echo })).ok,
  ]).toEqual([true, true]);
});

test("a fork at any event has a valid prompt, and repeats no call", async () => {
  const { store, events, team } = await recordJob();
  for (const event of events.filter(({ stream }) => stream !== team.id)) {
    const branch = unwrap(
      await unwrap(await openThread(store, event.stream)).fork({ at: event.position }),
    );
    expect((await echo.run("next", { thread: branch })).status).toBe("completed");
    expect(ofType(await branch.events(), "tool_started")).toEqual([]);
    if (event.type === "tool_started")
      expect(toolOutputs(await branch.messages())).toEqual([expect.stringMatching(/^forked: /)]);
  }
  expect((await verify(store)).error).toBeUndefined();
});

test("a fork is recorded in its principal's name, and a point outside the thread is refused", async () => {
  const { thread, store } = await recordJob({ principal: ACME });
  for (const at of [1, 999]) expect((await thread.fork({ at })).error.code).toBe("invalid_input");
  const branch = unwrap(await thread.fork());
  expect(await branch.events()).toMatchObject([
    { actor: "person:sso%2Feu/user/1", data: { fork: { thread: thread.id } } },
  ]);
  expect((await echo.resume({ thread: branch })).error.code).toBe("not_found");
  expect((await echo.run("Hi.", { store, thread: branch.id })).error.code).toBe("not_found");
});

function oneLane(act) {
  const pay = anyTool("pay", "external", act, { timeoutMs: 2_000, graceMs: 0 });
  const ann = scripted("ann", [call("pay"), say("paid")], { tools: [pay] });
  const script = ({ messages }) =>
    messages.at(-1).role === "user" ? call("ask", { member: "ann", task: "Pay." }) : say("done");
  return scripted("lead", script, { team: [{ agent: ann, lanes: 1 }] });
}

test("jobs on two branches share a member's lanes, and each gets its turn", async () => {
  const lead = oneLane(() => "ok");
  const { thread, store } = await recordJob({}, lead);
  const branches = await Promise.all([1, 2, 3].map(async () => unwrap(await thread.fork())));
  const results = await Promise.all(
    branches.reverse().map((branch) => lead.run("Again.", { thread: branch })),
  );
  expect(results.map(({ status }) => status)).toEqual(Array(3).fill("completed"));
  expect((await verify(store)).error).toBeUndefined();
});

test("a paused job holds no lane against a fork, and waits for its lane when it goes on", async () => {
  const [first, second] = [gate(), gate()];
  const acts = [first.pass, second.pass];
  const lead = oneLane(() => acts.shift()?.());
  const controller = new AbortController();
  const { thread, team, result } = await lead.submit("Go.", {
    store: openStore(),
    signal: controller.signal,
  });
  await first.reached;
  controller.abort();
  await result;
  const [input] = ofType(await thread.events(), "user_input");
  const forked = lead.run("Retry.", { thread: unwrap(await thread.fork({ at: input })) });
  await second.reached;

  unwrap(await thread.settle((await team.status()).pending[0].id, { ran: true }));
  const resumed = lead.resume({ thread });
  await sleep(30);
  second.open();
  expect((await Promise.all([forked, resumed])).map(({ status }) => status)).toEqual([
    "completed",
    "completed",
  ]);
  const events = await allEvents(team);
  const forkLeavesLane = ofType(events, "run_ended").find(({ member }) => member === "ann");
  expect(ofType(events, "job_claimed").at(-1).position).toBeGreaterThan(forkLeavesLane.position);
});
