import { ok, type Result } from "../../base/result.ts";
import { type LogEvent, personOf } from "../../events/event.ts";
import { corruption } from "../../events/log/bad-event.ts";
import { PAGE_SIZE } from "../../events/log/reader.ts";
import type { Principal } from "../../events/values.ts";
import type { OpenOptions } from "../handles/scope.ts";
import type { Store } from "../store/store.ts";
import type { AuditFailure, EventName } from "./access.ts";
import { auditingEvent } from "./find-event.ts";

/** Each step of a thread is caused by the last, so a chain can be as long as the log. */
const LINKS_KEPT_AT_EACH_END = 500;

export interface Explanation {
  /** From what a person did to the event itself, each the cause of the next. */
  readonly chain: readonly LogEvent[];
  /** How many links are left out of the middle of a chain of more than 1,000. */
  readonly omitted: number;
  /** The person at the start of the chain. */
  readonly principal: Principal | null;
}

/** Why an event happened: its chain of causes, back to a person's input or command. */
export function explain(
  store: Store,
  event: EventName,
  options: OpenOptions = {},
): Promise<Result<Explanation, AuditFailure>> {
  return auditingEvent("explain()", { store, event, options }, async (log, last) => {
    const chain = [last];
    let first = last;
    let omitted = 0;
    while (first.cause !== null) {
      const { team, cause, position } = first;
      if (cause >= position) throw corruption(first, "has a cause that is not before it");
      first = await log.read((reader) => reader.eventAt(team, cause));
      if (chain.push(first) <= 2 * LINKS_KEPT_AT_EACH_END) continue;
      chain.splice(LINKS_KEPT_AT_EACH_END, 1);
      omitted += 1;
      if (omitted % PAGE_SIZE === 0) await log.breathe();
    }
    const tenant = (await log.read((reader) => reader.team(last.team)))?.tenant ?? "";
    return ok({ chain: chain.reverse(), omitted, principal: personOf(first.actor, tenant) });
  });
}
