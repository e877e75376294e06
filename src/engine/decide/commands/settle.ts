import { z } from "zod";
import { ok, refuse } from "../../../base/result.ts";
import { quote } from "../../../base/text.ts";
import { personActor } from "../../../events/event.ts";
import { callKey } from "../../../events/ids.ts";
import { leftUnsettled, pendingUnder, runsUnder } from "../../../projections/pending.ts";
import { threadIn } from "../../../reducers/lookup.ts";
import { bodyText } from "../../../reducers/mail.ts";
import { storable } from "../payload.ts";
import { cutOffCall } from "../scheduler/closing.ts";
import { recordResult } from "../steps.ts";
import type { Command, PersonCaller } from "./command.ts";

const input = z.object({
  thread: z.string(),
  id: z.string(),
  outcome: z
    .strictObject({ ran: z.boolean(), result: z.unknown().optional() })
    .refine(
      ({ ran, result }) => ran || result === undefined,
      "a call that did not run has no result",
    ),
});

const NO_RESULT_GIVEN =
  "The call had its effect, as a person has confirmed. Its result is not known.";

export const settle: Command<PersonCaller, z.infer<typeof input>, void> = {
  name: "settle",
  description: "Say whether an external call with an unknown outcome had its effect.",
  input,
  allows: ["person"],

  decide(decision, { principal }, { thread, id, outcome: { ran, result = NO_RESULT_GIVEN } }) {
    const { state } = decision;
    const output = storable("The result", result, state.team.limits);
    if (!output.ok) return output;

    for (const run of runsUnder(state, thread)) {
      const { calls, replyPosition } = threadIn(state, run.thread);
      const call = calls.find(
        (open) => open.status === "unknown" && callKey(run.thread, open.id) === id,
      );
      if (call === undefined) continue;
      const origin = {
        actor: personActor(principal),
        member: run.member,
        job: run.job,
        cause: replyPosition,
      };
      const cause = decision.recordIn(run.thread, "tool_settled", { call: call.id, ran }, origin);
      if (ran) recordResult(decision, run, call.id, output, { ...origin, cause });
      return ok(undefined);
    }
    const left = leftUnsettled(state, thread).find((pending) => pending.id === id);
    if (left) {
      const origin = { actor: personActor(principal), member: left.member, job: null, cause: null };
      const cause = decision.record("call_settled", { id, ran }, origin);
      const text = `${cutOffCall(left)} A person has found that it ${ran ? `ran: ${bodyText(output.value)}` : "did not run."}`;
      decision.recordIn(thread, "notice_added", { text }, { ...origin, cause });
      return ok(undefined);
    }
    const waiting = pendingUnder(state, thread).map((pending) => pending.id);
    return refuse(
      "not_found",
      `${quote(id)} is not waiting to be settled. Waiting: ${waiting.join(", ") || "nothing"}.`,
    );
  },
};
