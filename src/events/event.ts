import { z } from "zod";
import { queueEvents } from "./queue-events.ts";
import { teamEvents } from "./team-events.ts";
import { threadEvents } from "./thread-events.ts";
import type { Principal } from "./values.ts";

const schemas = { ...teamEvents, ...queueEvents, ...threadEvents };

export type EventType = keyof typeof schemas;
export type TeamEventType = keyof typeof teamEvents;
export type QueueEventType = keyof typeof queueEvents;
export type ThreadEventType = keyof typeof threadEvents;
export type EventData<T extends EventType> = z.infer<(typeof schemas)[T]>;

/** Every event is checked before it is written, so each schema is compiled at its first use. */
export const eventSchemas = Object.fromEntries(
  Object.entries(schemas).map(([type, schema]): [string, z.ZodType] => [
    type,
    z.lazy(() => z.compile(schema)),
  ]),
) as Readonly<Record<EventType, z.ZodType>>;

/** The schema version of every event type. */
export const EVENT_VERSION = 1;

export interface Envelope {
  readonly team: string;
  /** Its place among all of the team's events, from 1 and without gaps. This is the cursor. */
  readonly position: number;
  /** The team's id, or a thread's. */
  readonly stream: string;
  /** Its place in its stream, from 1 and without gaps. */
  readonly seq: number;
  readonly version: number;
  /** Milliseconds since 1970. It never goes back within a team. */
  readonly time: number;
  /** Who acted: `person:<issuer>/<subject>`, `member` (the one named below) or `engine`. */
  readonly actor: string;
  /** The member that the event is about. */
  readonly member: string | null;
  readonly job: string | null;
  /** The position of the event that caused it. */
  readonly cause: number | null;
  /** Vouches for this event and all before it in the team. */
  readonly hash: string;
}

export type EventOf<T extends EventType> = Envelope & {
  readonly type: T;
  readonly data: Readonly<EventData<T>>;
};

/** An event of one of the given types; by default, of any. Switch on `type` to narrow `data`. */
export type LogEvent<Types extends EventType = EventType> = { [T in Types]: EventOf<T> }[Types];

/** The end of a team's log. */
export interface Head {
  readonly position: number;
  readonly hash: string;
}

export const ENGINE = "engine";
export const MEMBER = "member";

export function personActor({ issuer, subject }: Principal): string {
  return `person:${encodeURIComponent(issuer)}/${subject}`;
}

export function isThreadEvent(event: LogEvent): event is LogEvent<ThreadEventType> {
  return event.stream !== event.team;
}
