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
  return sha256(
    JSON.stringify([
      previousHash,
      row.team,
      row.position,
      row.stream,
      row.seq,
      row.type,
      row.version,
      row.time,
      row.actor,
      row.member,
      row.job,
      row.cause,
      sha256(row.data),
    ]),
  );
}

/** Joins a row with its data, which the type's schema accepted before the row was written. */
export function eventWith(row: EventRow, data: unknown): LogEvent {
  return Object.freeze({ ...row, data: freeze(data, true) }) as LogEvent;
}

export function decodeRow(row: EventRow): LogEvent {
  if (!Object.hasOwn(eventSchemas, row.type) || row.version !== EVENT_VERSION) {
    throw new StoreError(
      "format_too_new",
      `${placeOf(row)} is ${quote(row.type)} version ${row.version}, which this teamlog does not know. Upgrade teamlog to read it.`,
    );
  }
  try {
    return eventWith(row, JSON.parse(row.data));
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
