import { deferred } from "../../base/deferred.ts";
import type { Runtime } from "../../base/runtime.ts";
import type { Reader } from "../../events/log/reader.ts";
import type { State } from "../../reducers/state.ts";
import { type Decider, Decision } from "../decide/decision.ts";

/** A fact outside the team, read under the write lock. When it holds, the decision is dropped. */
export type Veto = (transaction: Reader) => Promise<boolean>;

/** A decision that waits for its commit, and can be made again until then. */
export class Proposal<T> {
  decision: Decision;
  veto: Veto | undefined;
  readonly #runtime: Runtime;
  readonly #deferred = deferred<T | undefined>();
  #decider: Decider<T | undefined>;
  #made: { readonly value: T | undefined } | { readonly thrown: unknown } = { value: undefined };

  constructor(runtime: Runtime, state: State, decider: Decider<T>, veto: Veto | undefined) {
    this.#runtime = runtime;
    this.#decider = decider;
    this.veto = veto;
    this.decision = this.#decideOn(state);
  }

  get outcome(): Promise<T | undefined> {
    return this.#deferred.promise;
  }

  redo(state: State): void {
    this.decision = this.#decideOn(state);
  }

  /** From its next `redo` on, it records nothing and gives undefined. */
  drop(): void {
    this.#decider = () => undefined;
    this.veto = undefined;
  }

  accept(): void {
    if ("value" in this.#made) this.#deferred.resolve(this.#made.value);
    else this.reject(this.#made.thrown);
  }

  reject(error: unknown): void {
    this.#deferred.reject(error);
  }

  /** A decider that throws records nothing, and fails only its own caller. */
  #decideOn(state: State): Decision {
    const decision = new Decision(state, this.#runtime.now());
    try {
      this.#made = { value: this.#decider(decision) };
      return decision;
    } catch (thrown) {
      this.#made = { thrown };
      return new Decision(state, decision.now);
    }
  }
}
