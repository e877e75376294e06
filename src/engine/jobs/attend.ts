/** Staying with a job until it ends or pauses: driving it if it is ours to drive, else following it. */
import { ConfigError } from "../../base/errors.ts";
import { ENGINE } from "../../events/event.ts";
import { type JobReport, readJobReport } from "../../projections/job-report.ts";
import { tasksOf } from "../../reducers/lookup.ts";
import type { Job, State } from "../../reducers/state.ts";
import type { Decision } from "../decide/decision.ts";
import { canGoOn, claim } from "../decide/jobs.ts";
import { alignRoster } from "../decide/roster.ts";
import { advance } from "../decide/scheduler/advance.ts";
import type { OpenTeam } from "../store/open-team.ts";
import { Driver } from "../turn/driver.ts";
import { LeaseWatch, liveLease } from "./lease.ts";
import type { Visit } from "./visit.ts";

/** Claims the job and schedules its first work, all in one commit. Gives the epoch. */
export function claimAndAdvance(decision: Decision, { crew, stop }: Visit, job: string): number {
  const epoch = claim(decision, job);
  if (!stop.requested) advance(decision, crew, job);
  return epoch;
}

export interface Attended {
  readonly report: JobReport;
  /** Where the team's log stood at that moment. */
  readonly position: number;
}

export interface Approach {
  /** The epoch under which the caller has just claimed the job. */
  readonly claimed?: number | undefined;
  /** The statuses in which the caller takes the job up. A crashed job always is. */
  readonly takesUp: readonly Job["status"][];
}

function requireAgents({ crew }: Visit, state: State, job: string): void {
  const missing = tasksOf(state, job).find((task) => !crew.has(task.assignee));
  if (missing === undefined) return;
  const message = `Job ${job} has open work for "${missing.assignee}", and this definition has no such agent. Go on with one that has, or cancel the job.`;
  throw new ConfigError({ code: "invalid_config", message });
}

/** Gives the new epoch, or undefined if the job has changed hands since it was seen. */
function takeOver(visit: Visit, team: OpenTeam, seen: Job): Promise<number | undefined> {
  return team.session.decide((decision) => {
    const job = decision.state.team.jobs[seen.id];
    if (job?.epoch !== seen.epoch || job.status !== seen.status || !canGoOn(decision.state, job.id))
      return undefined;
    requireAgents(visit, decision.state, job.id);
    alignRoster(decision, visit.crew, {
      actor: ENGINE,
      member: visit.crew.lead,
      job: job.id,
      cause: job.position,
    });
    return claimAndAdvance(decision, visit, job.id);
  });
}

async function drive(
  { crew, deps, stop }: Visit,
  team: OpenTeam,
  job: Job,
  epoch: number,
): Promise<void> {
  const driver = new Driver({ team, crew, job: job.id, epoch, principal: job.principal, deps });
  team.driven.add(job.id);
  try {
    await stop.during(
      () => driver.abort(),
      () => driver.drive(),
    );
  } finally {
    team.driven.delete(job.id);
    team.transcripts.prune(team.session.committed);
  }
}

async function stayWith(
  visit: Visit,
  team: OpenTeam,
  id: string,
  approach: Approach,
): Promise<void> {
  let { claimed, takesUp } = approach;
  let watch: LeaseWatch | undefined;
  try {
    for (;;) {
      const state = team.session.committed;
      const job = state.team.jobs[id];
      if (job === undefined) return;
      if (claimed !== undefined) {
        await drive(visit, team, job, claimed);
        // If the lease was lost, the caller still wants the result, so it follows the new holder.
        [claimed, takesUp] = [undefined, []];
        continue;
      }
      const isPaused = job.status !== "running";
      if (
        visit.stop.requested ||
        (isPaused && !takesUp.includes(job.status)) ||
        !canGoOn(state, id)
      )
        return;
      watch ??= new LeaseWatch(team);
      const lease = isPaused ? undefined : await liveLease(team, job);
      if (lease) await watch.next(lease, visit.stop);
      else claimed = await takeOver(visit, team, job);
    }
  } finally {
    watch?.close();
  }
}

export async function attend(
  visit: Visit,
  team: OpenTeam,
  job: string,
  approach: Approach,
): Promise<Attended> {
  const { onLive } = visit;
  const listening = onLive && team.live.subscribe((update) => update.job === job && onLive(update));
  try {
    await stayWith(visit, team, job, approach);
  } finally {
    listening?.unsubscribe();
  }
  const { log, committed } = team.session;
  const report = await log.read((reader) => readJobReport(reader, committed, job));
  return { report, position: committed.head.position };
}
