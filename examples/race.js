/**
 * Two members can refund the same order. The first tool checks and then acts, so both can get through.
 * Its twin takes the order in one step. Run it with: node examples/race.js
 */
import { agent, tool } from "teamlog";
import { call, checkTeam, HistoryError, randomModel, say, scriptedModel } from "teamlog/testing";
import { z } from "zod";

async function checkThenAct(sim, refunded, order) {
  if (refunded.has(order)) return "already refunded";
  await sim.yield(); // The payment service answers, and meanwhile anything can happen.
  refunded.add(order);
  return "refunded";
}

async function takeThenAct(sim, refunded, order) {
  if (refunded.has(order)) return "already refunded";
  refunded.add(order);
  await sim.yield();
  return "refunded";
}

function check(refundOrder) {
  return checkTeam({
    team(sim) {
      const refunded = new Set();
      const refund = tool({
        name: "refund",
        description: "Refund an order.",
        input: z.object({ order: z.literal("42") }),
        execute: ({ order }) => refundOrder(sim, refunded, order),
      });
      // Each makes its calls one at a time, so a second refund can only be the other member's.
      const member = (name) =>
        agent({
          name,
          model: scriptedModel([call("refund", { order: "42" }), say("Done.")]),
          tools: [refund],
        });
      return agent({
        name: "lead",
        model: randomModel(),
        team: [member("billing"), member("support")].map((agent) => ({ agent, lanes: 1 })),
      });
    },
    input: "Refund order 42.",
    faults: ["crash", "model_error", "tool_error", "stop", "abort"],
    property: (history) =>
      history.toolCalls("refund").filter(({ output }) => output === "refunded").length <= 1,
    runs: 500,
    seed: 1,
  });
}

try {
  await check(checkThenAct);
} catch (error) {
  if (!(error instanceof HistoryError)) throw error;
  console.log(error.message);
}

const { runs } = await check(takeThenAct);
console.log(`\nThe repaired tool passes ${runs} histories.`);
