import type { LogEvent } from "../../../events/event.ts";
import type { State } from "../../../reducers/state.ts";

/**
 * Sees each event of one history in order, with the state before it, and says how an event breaks its
 * rule. It keeps its own books, of open things only, so that it can catch a fault in the reducers too.
 */
export type Invariant = (event: LogEvent, before: State) => string | false | undefined;
