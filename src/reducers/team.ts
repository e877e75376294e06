import { sha256 } from "../base/digest.ts";
import { excerpt } from "../base/text.ts";
import type { EventOf, LogEvent, TeamEventType } from "../events/event.ts";
import type { Outcome } from "../events/team-events.ts";
import { jobIn, memberIn, threadIn } from "./lookup.ts";
import type { Reducers } from "./reducer.ts";
import type { LastResult, State, TeamState } from "./state.ts";
import { NO_USAGE } from "./tally.ts";

const SUMMARY_LENGTH = 500;

export function lastResult(task: string, status: Outcome["status"], text: string): LastResult {
  return { task, status, summary: excerpt(text, SUMMARY_LENGTH) };
}

function outcomeText(outcome: Outcome): string {
  if (outcome.status === "completed") return outcome.output;
  return outcome.status === "failed" ? outcome.error.message : "";
}

function endJob(state: State, { member, data }: EventOf<"job_ended">): void {
  const job = jobIn(state, data.job);
  const thread = threadIn(state, job.thread);
  thread.jobs = thread.jobs.filter((id) => id !== job.id);
  for (const resting of Object.values(job.restingThreads)) delete state.threads[resting];
  delete state.team.jobs[job.id];
  if (member === null) return;
  const { task, outcome } = data;
  memberIn(state, member).lastResult = lastResult(task, outcome.status, outcomeText(outcome));
}

function noteRosterChange(team: TeamState, { type, data }: LogEvent<TeamEventType>): void {
  team.rosterDigest = sha256(team.rosterDigest + type + JSON.stringify(data));
}

export const teamReducers: Reducers<State, TeamEventType> = {
  team_created({ team }, { data }) {
    team.tenant = data.tenant;
  },

  team_configured({ team }, { data }) {
    team.limits = data.limits;
  },

  member_added({ team }, event) {
    const { name, role, lanes, leader, brief } = event.data;
    team.members[name] = {
      name,
      role,
      lanes,
      leader,
      brief,
      retired: false,
      prompt: null,
      usage: NO_USAGE,
      lastResult: null,
    };
    noteRosterChange(team, event);
  },

  member_changed(state, event) {
    Object.assign(memberIn(state, event.data.name), event.data, { retired: false });
    noteRosterChange(state.team, event);
  },

  member_retired(state, event) {
    memberIn(state, event.data.name).retired = true;
    noteRosterChange(state.team, event);
  },

  prompt_defined(state, { position, data: { member, digest, price = null } }) {
    memberIn(state, member).prompt = { position, digest, price };
  },

  job_created(state, { position, data: { job: id, thread: threadId, principal } }) {
    state.team.counts.jobs += 1;
    state.team.jobs[id] = {
      id,
      position,
      thread: threadId,
      principal,
      status: "queued",
      epoch: 0,
      rootTask: "",
      tasks: 0,
      messages: 0,
      usage: {},
      heldMail: {},
      restingThreads: {},
    };
    const thread = threadIn(state, threadId);
    thread.jobs.push(id);
    thread.lastJob = id;
  },

  job_claimed(state, { data }) {
    const job = jobIn(state, data.job);
    job.status = "running";
    job.epoch = data.epoch;
  },

  job_paused(state, { data }) {
    jobIn(state, data.job).status = data.status;
  },

  call_unsettled({ team }, { data }) {
    team.unsettled.push(data);
  },

  call_settled({ team }, { data }) {
    team.unsettled = team.unsettled.filter(({ id }) => id !== data.id);
  },

  job_ended: endJob,
};
