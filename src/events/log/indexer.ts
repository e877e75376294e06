import type { LogEvent } from "../event.ts";
import type { Database } from "./backend.ts";
import { prepared } from "./prepared.ts";
import type { JobRow, JobStatus, LeaseRow, ThreadRow } from "./tables.ts";

/** Keeps the tables that find jobs, threads and leases, in the transaction that adds the events. */
export class Indexer {
  readonly #leaseMs: number;

  readonly #addThread = prepared<ThreadRow>((db, arg) =>
    db.insertInto("threads").values({
      id: arg("id"),
      team: arg("team"),
      tenant: arg("tenant"),
      member: arg("member"),
      root: arg("root"),
      created_at: arg("created_at"),
    }),
  );

  readonly #addJob = prepared<Omit<JobRow, "status">>((db, arg) =>
    db.insertInto("jobs").values({
      id: arg("id"),
      team: arg("team"),
      tenant: arg("tenant"),
      thread: arg("thread"),
      member: arg("member"),
      key: arg("key"),
      status: "queued",
      created_at: arg("created_at"),
      position: arg("position"),
    }),
  );

  readonly #setStatus = prepared<Pick<JobRow, "id" | "status" | "position">>((db, arg) =>
    db
      .updateTable("jobs")
      .set({ status: arg("status"), position: arg("position") })
      .where("id", "=", arg("id")),
  );

  readonly #grantLease = prepared<LeaseRow>((db, arg) => {
    const terms = { epoch: arg("epoch"), expires_at: arg("expires_at") };
    return db
      .insertInto("leases")
      .values({ job: arg("job"), ...terms })
      .onConflict((conflict) => conflict.column("job").doUpdateSet(terms));
  });

  readonly #dropLease = prepared<{ job: string }>((db, arg) =>
    db.deleteFrom("leases").where("job", "=", arg("job")),
  );

  constructor(leaseMs: number) {
    this.#leaseMs = leaseMs;
  }

  /** Most events change no index, and give nothing to wait for. */
  index(db: Database, tenant: string, event: LogEvent, now: number): Promise<unknown> | undefined {
    const { team, position, member, time: created_at } = event;
    switch (event.type) {
      case "thread_opened":
        return this.#addThread(db, { id: event.stream, team, tenant, created_at, ...event.data });
      case "job_created": {
        const { job: id, thread, key = null } = event.data;
        return this.#addJob(db, { id, team, tenant, thread, member, key, created_at, position });
      }
      case "job_claimed":
        return this.#claim(db, { ...event.data, expires_at: now + this.#leaseMs }, position);
      case "job_paused":
        return this.#release(db, event.data.job, event.data.status, position);
      case "job_ended":
        return this.#release(db, event.data.job, event.data.outcome.status, position);
      default:
        return undefined;
    }
  }

  async #claim(db: Database, lease: LeaseRow, position: number): Promise<void> {
    await this.#setStatus(db, { id: lease.job, status: "running", position });
    await this.#grantLease(db, lease);
  }

  async #release(db: Database, job: string, status: JobStatus, position: number): Promise<void> {
    await this.#setStatus(db, { id: job, status, position });
    await this.#dropLease(db, { job });
  }
}
