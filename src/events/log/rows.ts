/** Between events and their rows: the hash chain on the way in, the checks on the way out. */
import { freeze } from "immer";
import { sha256 } from "../../base/digest.ts";
import { StoreError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { EVENT_VERSION, eventSchemas, type LogEvent } from "../event.ts";
import type { EventRow } from "./tables.ts";

/**
 * Links a row to the one before it. The hash covers a digest of the data and not the data itself,
 * so that data can be taken out of the log while the chain still holds.
 */
export function chainHash(previousHash: string, row: Omit<EventRow, "hash">): string {
  // No field can hold a line end or be "-", so the text reads only one way.
  const place = `${row.team}\n${row.position}\n${row.stream}\n${row.seq}`;
  const kind = `${row.type}\n${row.version}\n${row.time}`;
  const origin = `${row.actor}\n${row.member ?? "-"}\n${row.job ?? "-"}\n${row.cause ?? "-"}`;
  return sha256(`${previousHash}\n${place}\n${kind}\n${origin}\n${sha256(row.data)}\n`);
}

/** Joins a row with its data, which the type's schema accepted before the row was written. */
export function eventWith(row: EventRow, data: unknown): LogEvent {
  // Spelt out, because a spread gives each event a shape of its own and slows all that reads it.
  return {
    team: row.team,
    position: row.position,
    stream: row.stream,
    seq: row.seq,
    type: row.type,
    version: row.version,
    time: row.time,
    actor: row.actor,
    member: row.member,
    job: row.job,
    cause: row.cause,
    hash: row.hash,
    data,
  } as LogEvent;
}

export function decodeRow(row: EventRow): LogEvent {
  if (!Object.hasOwn(eventSchemas, row.type) || row.version !== EVENT_VERSION) {
    throw new StoreError(
      "format_too_new",
      `${placeOf(row)} is ${quote(row.type)} version ${row.version}, which this teamlog does not know. Upgrade teamlog to read it.`,
    );
  }
  try {
    return freeze(eventWith(row, JSON.parse(row.data)), true);
  } catch (cause) {
    throw corruption(row, "holds data that is not JSON", cause);
  }
}

export function corruption(
  place: Pick<EventRow, "team" | "position">,
  fault: string,
  cause?: unknown,
): StoreError {
  const message = `${placeOf(place)} ${fault}. Restore the store from a backup.`;
  return new StoreError("log_corrupt", message, { cause });
}

function placeOf({ team, position }: Pick<EventRow, "team" | "position">): string {
  return `Event ${position} of team ${team}`;
}
