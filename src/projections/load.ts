import { StoreError } from "../base/errors.ts";
import { messageOf } from "../base/text.ts";
import type { LogEvent } from "../events/event.ts";
import { PAGE_SIZE, type Reader } from "../events/log/reader.ts";
import type { SnapshotRow } from "../events/log/tables.ts";
import { fold, reduce } from "../reducers/fold.ts";
import { emptyState, STATE_VERSION, type State } from "../reducers/state.ts";

/** Events that were read from a store and do not fold mean that the log is damaged. */
function foldingStored<T>({ team, head }: State, folding: () => T): T {
  try {
    return folding();
  } catch (cause) {
    throw new StoreError(
      "log_corrupt",
      `The events of team ${team.id} after position ${head.position} do not fit together: ${messageOf(cause)}. Restore the store from a backup.`,
      { cause },
    );
  }
}

/** Gives the next state, and leaves the given one as it was. */
export function foldStored(state: State, events: readonly LogEvent[]): State {
  return foldingStored(state, () => fold(state, events));
}

/** Changes a state that only the caller can see. */
export function applyStored(state: State, events: readonly LogEvent[]): void {
  foldingStored(state, () => {
    for (const event of events) reduce(state, event);
  });
}

export function snapshotOf(state: State): Omit<SnapshotRow, "team"> {
  return { version: STATE_VERSION, state: JSON.stringify(state) };
}

/** A team's state now: its latest snapshot, and all that was committed after that. */
export async function readState(reader: Reader, team: string): Promise<State> {
  const snapshot = await reader.snapshot(team);
  const state: State =
    snapshot?.version === STATE_VERSION ? JSON.parse(snapshot.state) : emptyState(team);
  for (;;) {
    const page = await reader.events(team, state.head.position);
    applyStored(state, page);
    if (page.length < PAGE_SIZE) return state;
  }
}
