/** Finding a thread or a team, as a principal may see it. */
import { ok, type Result, refuse } from "../../base/result.ts";
import { quote } from "../../base/text.ts";
import type { Log } from "../../events/log/log.ts";
import type { ThreadRow } from "../../events/log/tables.ts";
import type { Principal } from "../../events/values.ts";
import type { Host } from "./host.ts";

/** Another tenant's thread is answered just as one that does not exist. Without a tenant, any is found. */
export async function findThread(
  host: Host,
  id: string,
  tenant: string | undefined,
): Promise<Result<ThreadRow>> {
  const row = await host.log.read((reader) => reader.thread(id));
  if (row && (tenant === undefined || row.tenant === tenant)) return ok(row);
  return refuse(
    "not_found",
    `There is no thread ${quote(id)} in this store for this principal. Check the id, the store and the tenant.`,
  );
}

export function noSuchTeam(id: string): Result<never> {
  return refuse(
    "not_found",
    `There is no team ${quote(id)} in this store for this principal. Check the id, the store and the tenant.`,
  );
}

/** The position at which a team's log ends, if the team is there for this principal. */
export async function endOfTeam(
  log: Log,
  id: string,
  viewer: Principal | undefined,
): Promise<Result<number>> {
  const row = await log.read((reader) => reader.team(id));
  const isVisible = row && (viewer === undefined || viewer.tenant === row.tenant);
  return isVisible ? ok(row.position) : noSuchTeam(id);
}
