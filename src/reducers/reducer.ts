import type { EventOf, EventType } from "../events/event.ts";

/** One handler for each event type, so that a missing one is a compile error. */
export type Reducers<Target, Types extends EventType> = {
  readonly [T in Types]: (target: Target, event: EventOf<T>) => void;
};

export function reduceWith<Target, Types extends EventType, T extends Types>(
  reducers: Reducers<Target, Types>,
  target: Target,
  event: EventOf<T>,
): void {
  reducers[event.type](target, event);
}
