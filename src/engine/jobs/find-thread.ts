import { ok, type Result, refuse } from "../../base/result.ts";
import { quote } from "../../base/text.ts";
import type { ThreadRow } from "../../events/log/tables.ts";
import type { Host } from "../store/host.ts";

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
