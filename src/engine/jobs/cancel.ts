import type { Result } from "../../base/result.ts";
import type { Principal } from "../../events/values.ts";
import type { State } from "../../reducers/state.ts";
import { cancel, jobsOfThread } from "../decide/commands/cancel.ts";
import { execute } from "../decide/commands/command.ts";
import type { Host } from "../store/host.ts";
import type { OpenTeam } from "../store/open-team.ts";
import { LeaseWatch, liveLease } from "./lease.ts";
import { Stop } from "./visit.ts";

function stillOpen(state: State, jobs: readonly string[]): Array<{ job: string; epoch: number }> {
  return jobs.flatMap((job) => {
    const open = state.team.jobs[job];
    return open ? { job, epoch: open.epoch } : [];
  });
}

/**
 * Cancels a thread's jobs. One with an external call in flight is ended by its holder. If that is another
 * process, it may have died, so this stays until the job has ended or the lease has run out.
 */
export async function cancelThread(
  host: Host,
  team: OpenTeam,
  thread: string,
  principal: Principal,
): Promise<Result<void>> {
  const { session, driven } = team;
  const stop = new Stop(host, undefined);
  const watch = new LeaseWatch(team);
  try {
    let open = await session.view((state) => stillOpen(state, jobsOfThread(state, thread)));
    for (;;) {
      const jobs = open.map(({ job }) => job);
      const leases = await Promise.all(jobs.map((job) => liveLease(team, job)));
      const input = { jobs, expired: open.filter((_job, index) => leases[index] === undefined) };
      const decided = await session.decide((decision) => ({
        result: execute(cancel, decision, { principal }, input),
        left: stillOpen(decision.state, jobs).filter(({ job }) => !driven.has(job)),
      }));
      open = decided.left;
      if (open.length === 0 || !decided.result.ok || stop.requested) return decided.result;
      const lease = leases.find(Boolean);
      if (lease) await watch.next(lease, stop);
    }
  } finally {
    watch.close();
    stop.dispose();
  }
}
