import { agent, tool } from "teamlog";
import { call, rerun, say, scriptedModel } from "teamlog/testing";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { ACME, recordJob } from "../support/recordings.ts";

const order = z.object({ order: z.number() });

function definition({ look = {}, billing = {}, lead = {}, live = false } = {}) {
  const modelOf = (script) => (live ? scriptedModel(script) : "anthropic/claude-sonnet-4-5");
  const execute = vi.fn(() => "paid");
  const tools = [tool({ name: "look", description: "Look.", input: order, execute, ...look })];
  const member = agent({
    name: "billing",
    model: modelOf([call("look", { order: 42 }), say("Paid.")]),
    instructions: "Be exact.\nBe brief.",
    tools,
    ...billing,
  });
  return {
    execute,
    lead: agent({
      name: "lead",
      model: modelOf([call("ask", { member: "billing", task: "Paid?" }), say("Yes.")]),
      team: [member],
      ...lead,
    }),
  };
}

const record = (options = {}) => recordJob(options, definition({ live: true }).lead);

test("an unchanged definition has no difference, and needs no key, model or tool", async () => {
  const { store, job, events, team } = await record();
  const { lead, execute } = definition();
  expect(await rerun(store, { job, agent: lead })).toEqual({
    ok: true,
    value: { events: events.length },
  });
  expect(execute).not.toHaveBeenCalled();
  expect((await team.status()).position).toBe(events.length);
});

test.each([
  [
    "instructions",
    { billing: { instructions: "Be exact.\nBe kind." } },
    'line 2 of its system prompt was "Be brief.", and is now "Be kind."',
  ],
  ["tools", { look: { description: "Peek." } }, "its tool look has another description"],
  ["tools", { billing: { tools: [] } }, "its tool look is gone"],
  [
    "tool_input",
    { look: { input: order.refine((input) => input.order < 10, "too high") } },
    "too high",
  ],
  ["tool_effect", { look: { effect: "read_only" } }, "look was external, and is now read_only"],
  ["event", { billing: { maxSteps: 1 } }, "max_steps_exceeded"],
  ["event", { lead: { limits: { depth: 0 } } }, "depth_exceeded"],
])("a change of kind %s is reported at its first event (%#)", async (kind, change, named) => {
  const { store, job, events } = await record();
  const { error } = await rerun(store, { job, agent: definition(change).lead });
  expect(error).toMatchObject({
    code: "rerun_differs",
    kind,
    message: expect.stringContaining(named),
  });
  expect(events[error.position - 1].member).toBe(error.member);
});

test("ignorePrompts passes over wording, and still reports what would be done differently", async () => {
  const { store, job } = await record();
  const rerunWith = (change) =>
    rerun(store, { job, agent: definition(change).lead, ignorePrompts: true });
  expect(
    (await rerunWith({ billing: { instructions: "Other." }, look: { description: "Peek." } })).ok,
  ).toBe(true);
  expect((await rerunWith({ billing: { tools: [] } })).error.kind).toBe("tools");
  expect((await rerunWith({ billing: { name: "accounts" } })).error.message).toContain(
    "unknown_member",
  );
  expect((await rerunWith({ lead: { name: "boss" } })).error.kind).toBe("member");
});

test("an unknown job and another tenant's are not found", async () => {
  const { store, job } = await record({ principal: ACME });
  const { lead } = definition();
  expect((await rerun(store, { job: "nope", agent: lead })).error.code).toBe("not_found");
  expect(
    (await rerun(store, { job, agent: lead, principal: { ...ACME, tenant: "globex" } })).error.code,
  ).toBe("not_found");
});

test.each([
  [
    "tool_input",
    { look: { input: order.refine((input) => input.order < 10) } },
    "would now run it",
  ],
  ["tools", { billing: { tools: [] } }, "is new, and would run"],
])("a guard that has been loosened is a difference of kind %s", async (kind, strict, named) => {
  const { store, job } = await recordJob({}, definition({ ...strict, live: true }).lead);
  expect((await rerun(store, { job, agent: definition(strict).lead })).ok).toBe(true);
  const { error } = await rerun(store, { job, agent: definition().lead, ignorePrompts: true });
  expect(error).toMatchObject({ kind, message: expect.stringContaining(named) });
});

test("a recorded result that today's limit would refuse is a difference", async () => {
  const { store, job } = await record();
  expect(
    (await rerun(store, { job, agent: definition({ lead: { limits: { payloadBytes: 3 } } }).lead }))
      .error.message,
  ).toContain("payloadBytes");
});

test("the wording of a refusal is no difference", async () => {
  const { store, job } = await recordJob(
    {},
    definition({ billing: { name: "accounts" }, live: true }).lead,
  );
  expect(
    (
      await rerun(store, {
        job,
        agent: definition({ billing: { name: "ledger" } }).lead,
        ignorePrompts: true,
      })
    ).ok,
  ).toBe(true);
});
