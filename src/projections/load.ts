import { StoreError } from "../base/errors.ts";
import { messageOf } from "../base/text.ts";
import type { LogEvent } from "../events/event.ts";
import { PAGE_SIZE, type Reader } from "../events/log/reader.ts";
import { fold } from "../reducers/fold.ts";
import { emptyState, STATE_VERSION, type State } from "../reducers/state.ts";

/** Folds events that were read from a store, where a failure means that the log is damaged. */
export function foldStored(state: State, events: readonly LogEvent[]): State {
  try {
    return fold(state, events);
  } catch (cause) {
    throw new StoreError(
      "log_corrupt",
      `The events of team ${state.team.id} after position ${state.head.position} do not fit together: ${messageOf(cause)}. Restore the store from a backup.`,
      { cause },
    );
  }
}

/** Folds all that was committed after a state, a page at a time. */
export async function catchUp(reader: Reader, from: State): Promise<State> {
  let state = from;
  for (;;) {
    const page = await reader.events(state.team.id, state.head.position);
    state = foldStored(state, page);
    if (page.length < PAGE_SIZE) return state;
  }
}

/** A team's state at its latest snapshot, or else before its first event. */
export async function readSnapshot(reader: Reader, team: string): Promise<State> {
  const snapshot = await reader.snapshot(team);
  return snapshot?.version === STATE_VERSION ? JSON.parse(snapshot.state) : emptyState(team);
}
