/** Between events and their rows: the hash chain on the way in, the checks on the way out. */
import { freeze } from "immer";
import { sha256 } from "../../base/digest.ts";
import { quote } from "../../base/text.ts";
import { EVENT_VERSION, isWrittenType, type LogEvent } from "../event.ts";
import { BadEvent, corruption } from "./bad-event.ts";
import type { EventRow } from "./tables.ts";

export function isArchived(data: string): boolean {
  return data.startsWith('"') && /^"[0-9a-f]{64}"$/.test(data);
}

export function archivedForm(data: string): string {
  return `"${sha256(data)}"`;
}

function dataDigest(data: string): string {
  return isArchived(data) ? data.slice(1, -1) : sha256(data);
}

/**
 * Links a row to the one before it. The hash covers a digest of the data and not the data itself,
 * so that data can be taken out of the log while the chain still holds.
 */
export function chainHash(previousHash: string, row: Omit<EventRow, "hash">): string {
  // No field can hold a line end or be "-", so the text reads only one way.
  const place = `${row.team}\n${row.position}\n${row.stream}\n${row.seq}`;
  const kind = `${row.type}\n${row.version}\n${row.time}`;
  const origin = `${row.actor}\n${row.member ?? "-"}\n${row.job ?? "-"}\n${row.cause ?? "-"}`;
  return sha256(`${previousHash}\n${place}\n${kind}\n${origin}\n${dataDigest(row.data)}\n`);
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

/** For the engine's and the audit's own reading. What callers are given is frozen by `decodeRow`. */
export function parseRow(row: EventRow): LogEvent {
  if (!isWrittenType(row.type) || row.version !== EVENT_VERSION) {
    const fault = `is ${quote(row.type)} version ${row.version}, which this teamlog does not know`;
    throw new BadEvent("format_too_new", row, fault);
  }
  if (isArchived(row.data)) {
    return eventWith(
      { ...row, type: "archived" },
      { type: row.type, digest: dataDigest(row.data) },
    );
  }
  try {
    return eventWith(row, JSON.parse(row.data));
  } catch {
    throw corruption(row, "holds data that is not JSON");
  }
}

export function decodeRow(row: EventRow): LogEvent {
  return freeze(parseRow(row), true);
}
