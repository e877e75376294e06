import type { JsonObject } from "../base/json.ts";
import { callKey } from "../events/ids.ts";
import { threadIn } from "../reducers/lookup.ts";
import type { Run, State } from "../reducers/state.ts";

/** Something that a job waits for from outside. */
export interface Pending {
  /** What `thread.settle` takes. It is also the call's `effectKey`. */
  readonly id: string;
  readonly kind: "unknown_outcome";
  readonly member: string;
  readonly tool: string;
  readonly input: JsonObject;
  readonly task: string;
}

function unknownOutcome({ id, member, tool, input, task }: Omit<Pending, "kind">): Pending {
  return { id, kind: "unknown_outcome", member, tool, input: structuredClone(input), task };
}

export function pendingIn(state: State, runs: readonly Run[]): Pending[] {
  return runs.flatMap(({ thread, member, task }) =>
    threadIn(state, thread)
      .calls.filter((call) => call.status === "unknown")
      .map(({ id, tool, input }) =>
        unknownOutcome({ id: callKey(thread, id), member, tool, input, task }),
      ),
  );
}

/** The open runs of all the jobs of a lead's thread, its members' included. */
export function runsUnder(state: State, root: string): Run[] {
  return Object.values(state.queue.runs).filter((run) => threadIn(state, run.thread).root === root);
}

/** The unknown outcomes that have outlasted their jobs: of one lead's thread, or else of all. */
export function leftUnsettled({ team }: State, root?: string): Pending[] {
  return team.unsettled.filter((call) => (root ?? call.root) === call.root).map(unknownOutcome);
}

/** All that new input on a lead's thread must wait for. */
export function pendingUnder(state: State, root: string): Pending[] {
  return [...leftUnsettled(state, root), ...pendingIn(state, runsUnder(state, root))];
}
