import { z } from "zod";
import { parseOptions } from "../../base/options.ts";
import { ok, type Result } from "../../base/result.ts";
import type { Message } from "../../events/content.ts";
import type { LogEvent } from "../../events/event.ts";
import type { Reader } from "../../events/log/reader.ts";
import type { ThreadRow } from "../../events/log/tables.ts";
import { DEFAULT_PRINCIPAL } from "../../events/values.ts";
import { readMessages } from "../../projections/transcript.ts";
import { jobIn } from "../../reducers/lookup.ts";
import { cancel, jobsOfThread } from "../decide/commands/cancel.ts";
import { type Command, execute, type PersonCaller } from "../decide/commands/command.ts";
import { settle } from "../decide/commands/settle.ts";
import { findThread } from "../jobs/find-thread.ts";
import { liveLease } from "../jobs/lease.ts";
import type { OpenTeam } from "../store/open-team.ts";
import type { Store } from "../store/store.ts";
import { cursor, type OpenOptions, openScope, type Scope } from "./scope.ts";

export interface EventRange {
  /** An event's `position`. */
  readonly after?: number;
  readonly limit?: number;
}

export interface Settlement {
  /** Whether the call had its effect. If it did not, it runs when the job goes on. */
  readonly ran: boolean;
  /** What the model is given as the result of a call that ran. */
  readonly result?: unknown;
}

const eventRange = z.strictObject({
  after: cursor,
  limit: z.int().positive().default(Number.MAX_SAFE_INTEGER),
});

async function expiredLeases(
  team: OpenTeam,
  thread: string,
): Promise<Array<{ job: string; epoch: number }>> {
  const jobs = await team.session.view((state) =>
    jobsOfThread(state, thread).map((job) => ({ job, epoch: jobIn(state, job).epoch })),
  );
  const expired = [];
  for (const held of jobs) if ((await liveLease(team, held.job)) === undefined) expired.push(held);
  return expired;
}

/** One conversation with a model. A lead's handle answers for its members too. */
export class Thread {
  readonly id: string;
  readonly #scope: Scope;

  /** @internal */
  constructor(scope: Scope, id: string) {
    this.#scope = scope;
    this.id = id;
  }

  /** @internal */
  get scope(): Scope {
    return this.#scope;
  }

  /** The thread's own events, oldest first. */
  async events(range: EventRange = {}): Promise<LogEvent[]> {
    const { after, limit } = parseOptions("events()", eventRange, range);
    return this.#read((reader) => reader.streamEvents(this.id, after, limit));
  }

  /** The conversation as its model sees it, without the system prompt. */
  messages(): Promise<Message[]> {
    return this.#read((reader) => readMessages(reader, this.id));
  }

  /** Ends the unfinished job for good, from any process. With none, it does nothing. */
  cancel(): Promise<Result<void>> {
    return this.#command(cancel, async (team, { id }) => ({
      thread: id,
      expired: await expiredLeases(team, id),
    }));
  }

  /** Answers an `unknown_outcome`. A parked job then goes on with `resume`. */
  settle(id: string, outcome: Settlement): Promise<Result<void>> {
    return this.#command(settle, async (_team, { root }) => ({ thread: root, id, outcome }));
  }

  #find(): Promise<Result<ThreadRow>> {
    return findThread(this.#scope.store.host, this.id, this.#scope.principal?.tenant);
  }

  async #read<T>(read: (reader: Reader) => Promise<T[]>): Promise<T[]> {
    return (await this.#find()).ok ? this.#scope.store.host.log.read(read) : [];
  }

  async #command<Input>(
    command: Command<PersonCaller, Input, void>,
    inputFor: (team: OpenTeam, thread: ThreadRow) => Promise<Input>,
  ): Promise<Result<void>> {
    const found = await this.#find();
    if (!found.ok) return found;
    const { store, principal = DEFAULT_PRINCIPAL } = this.#scope;
    return store.host.withTeam(found.value.team, async (team) => {
      const input = await inputFor(team, found.value);
      return team.session.decide((decision) => execute(command, decision, { principal }, input));
    });
  }
}

export async function openThread(
  store: Store,
  id: string,
  options: OpenOptions = {},
): Promise<Result<Thread>> {
  const scope = openScope("openThread()", store, id, options);
  const found = await findThread(store.host, id, scope.principal?.tenant);
  return found.ok ? ok(new Thread(scope, id)) : found;
}
