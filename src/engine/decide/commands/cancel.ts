import { z } from "zod";
import { ok } from "../../../base/result.ts";
import { personActor } from "../../../events/event.ts";
import { jobIn, runOnThread } from "../../../reducers/lookup.ts";
import type { State } from "../../../reducers/state.ts";
import { cancelJob, closeAbandonedWork } from "../jobs.ts";
import type { Command, PersonCaller } from "./command.ts";

const input = z.object({
  thread: z.string(),
  /** The leases that the caller found expired, whose holders will record nothing more. */
  expired: z.array(z.object({ job: z.string(), epoch: z.int() })),
});

/** The open jobs of a lead's thread, or the one that a member's thread is working for. */
export function jobsOfThread(state: State, thread: string): readonly string[] {
  const run = runOnThread(state, thread);
  const jobs = state.threads[thread]?.jobs ?? [];
  return jobs.length === 0 && run ? [run.job] : jobs;
}

export const cancel: Command<PersonCaller, z.infer<typeof input>, void> = {
  name: "cancel",
  description: "End a thread's unfinished job for good, with all the work that it started.",
  input,
  allows: ["person"],

  decide(decision, { principal }, { thread, expired }) {
    for (const job of jobsOfThread(decision.state, thread)) {
      const { epoch } = jobIn(decision.state, job);
      if (expired.some((lease) => lease.job === job && lease.epoch === epoch)) {
        closeAbandonedWork(decision, job);
      }
      cancelJob(decision, job, personActor(principal), null);
    }
    return ok(undefined);
  },
};
