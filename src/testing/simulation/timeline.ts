import { excerpt } from "../../base/text.ts";
import type { EventType, LogEvent } from "../../events/event.ts";
import { Narrator } from "../../projections/narration.ts";
import type { Note } from "./observer.ts";

/** What follows from the lines around it, and would only make a timeline longer. */
const BOOKKEEPING: ReadonlySet<EventType> = new Set([
  "team_created",
  "team_configured",
  "member_added",
  "prompt_defined",
  "thread_opened",
  "job_created",
  "task_created",
  "task_ended",
  "run_started",
  "run_ended",
  "model_request",
  "tool_started",
]);

const LINE_LENGTH = 120;

/** What was said and done, by position, with what happened outside the log in between. */
export function timelineOf(
  events: readonly LogEvent[],
  notes: readonly Note[],
  shownAnyway?: number,
): string {
  const narrator = new Narrator();
  const positionWidth = `${events.length}`.length;
  const memberWidth = events.reduce(
    (widest, { member }) => Math.max(widest, member?.length ?? 0),
    0,
  );
  const notesAfter = (position: number): string[] =>
    notes
      .filter(({ after }) => after === position)
      .map(({ text }) => `${"".padEnd(positionWidth + memberWidth + 4)}· ${text}`);

  const lines = events.flatMap((event) => {
    const { type, position, member } = event;
    const line = `${`${position}`.padStart(positionWidth)}  ${(member ?? "").padEnd(memberWidth)}  ${narrator.tell(event)}`;
    const isRoutine = BOOKKEEPING.has(type) || (type === "job_claimed" && event.data.epoch === 1);
    return [
      ...(isRoutine && position !== shownAnyway ? [] : [excerpt(line, LINE_LENGTH)]),
      ...notesAfter(position),
    ];
  });
  return [...notesAfter(0), ...lines].join("\n");
}
