import type { Writer } from "../../events/log/group-commit.ts";
import type { Log } from "../../events/log/log.ts";
import type { Reader } from "../../events/log/reader.ts";
import { corruption } from "../../events/log/rows.ts";
import { catchUp, readSnapshot } from "../../projections/load.ts";
import { emptyState, STATE_VERSION, type State } from "../../reducers/state.ts";
import type { Decider } from "../decide/decision.ts";
import { Proposal, type Veto } from "./proposal.ts";

/** A team is opened from a snapshot, so opening folds at most about this many events. */
const EVENTS_PER_SNAPSHOT = 500;

/** Something that acts on the team as its state changes. */
export interface Participant {
  /** A commit is about to be made, and decisions made now are part of it. */
  beforeCommit(): void;
  /** `committed` has changed. */
  changed(): void;
}

/**
 * One process's view of one team. Decisions take effect on `state` at once, so that they can build
 * on one another within a tick, and are then committed together.
 */
export class TeamSession implements Writer {
  readonly log: Log;
  readonly participants = new Set<Participant>();
  #committed: State;
  #pending: Proposal<unknown>[] = [];
  /** How many of the pending decisions the transaction under way holds. */
  #writing: number | undefined;
  #snapshotPosition = 0;

  constructor(log: Log, team: string) {
    this.log = log;
    this.#committed = emptyState(team);
  }

  /** What is known to be in the log. */
  get committed(): State {
    return this.#committed;
  }

  /** What will be in the log, unless another process appends first. */
  get state(): State {
    return this.#pending.at(-1)?.decision.state ?? this.#committed;
  }

  /** Resolves once the decider's events are committed, to what it returned when they were decided. */
  decide<T>(decider: Decider<T>): Promise<T>;
  decide<T>(decider: Decider<T>, veto: Veto | undefined): Promise<T | undefined>;
  decide<T>(decider: Decider<T>, veto?: Veto): Promise<T | undefined> {
    const proposal = new Proposal(this.log.runtime, this.state, decider, veto);
    this.#pending.push(proposal);
    this.log.commits.enlist(this);
    return proposal.outcome;
  }

  /** Brings `committed` up to date with other processes' appends. */
  async refresh(): Promise<void> {
    const fresh = await this.log.read((reader) => this.#readFresh(reader));
    if (fresh.head.position <= this.#committed.head.position) return;
    // During a write, what was read may be our own commit. And participants act on news within a
    // commit. In both cases an empty decision does the catching up.
    if (this.#writing !== undefined || this.participants.size > 0)
      await this.decide(() => undefined);
    else this.#rebase(fresh);
  }

  gather(): void {
    for (const participant of this.participants) participant.beforeCommit();
  }

  async write(transaction: Reader): Promise<void> {
    this.#writing = 0;
    while (!(await this.#tryAppend(transaction))) {
      const fresh = await this.#readFresh(transaction);
      const { team, head } = this.#committed;
      if (fresh.head.position === head.position) {
        throw corruption(
          { team: team.id, position: head.position },
          "is not followed by the events that the team's head names",
        );
      }
      this.#rebase(fresh);
    }
  }

  succeeded(): void {
    const written = this.#pending.splice(0, this.#writing);
    this.#writing = undefined;
    this.#committed = written.at(-1)?.decision.state ?? this.#committed;
    for (const proposal of written) proposal.accept();
    for (const participant of this.participants) participant.changed();
    this.log.hints.notify(this.#committed.team.id, "here");
  }

  failed(error: unknown): void {
    this.#writing = undefined;
    for (const proposal of this.#pending.splice(0)) proposal.reject(error);
  }

  async #readFresh(reader: Reader): Promise<State> {
    const { head, team } = this.#committed;
    if (head.position > 0) return catchUp(reader, this.#committed);
    const snapshot = await readSnapshot(reader, team.id);
    this.#snapshotPosition = snapshot.head.position;
    return catchUp(reader, snapshot);
  }

  #rebase(fresh: State): void {
    this.#committed = fresh;
    let state = fresh;
    for (const proposal of this.#pending) {
      proposal.redo(state);
      state = proposal.decision.state;
    }
  }

  /** Says false if the log has moved on, so that the decisions were made on a stale state. */
  async #tryAppend(transaction: Reader): Promise<boolean> {
    for (const proposal of this.#pending) {
      if (proposal.veto === undefined || !(await proposal.veto(transaction))) continue;
      proposal.drop();
      this.#rebase(this.#committed);
    }
    this.#writing = this.#pending.length;
    const { state } = this;
    const { id: team, tenant } = state.team;
    const expected = this.#committed.head.position;
    const entries = this.#pending.flatMap((proposal) => proposal.decision.entries);
    if (entries.length === 0) return ((await transaction.team(team))?.position ?? 0) === expected;

    const { appender } = this.log;
    if (!(await appender.append(transaction.db, { team, tenant, expected, entries }))) return false;
    if (state.head.position - this.#snapshotPosition >= EVENTS_PER_SNAPSHOT) {
      this.#snapshotPosition = state.head.position;
      await appender.saveSnapshot(transaction.db, {
        team,
        version: STATE_VERSION,
        state: JSON.stringify(state),
      });
    }
    return true;
  }
}
