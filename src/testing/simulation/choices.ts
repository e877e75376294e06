/**
 * Every choice that shapes a history. A first run makes them from its seed and writes them down;
 * shrinking plays edited copies back. A missing or zero entry is always the simplest choice.
 */

import { deferred } from "../../base/deferred.ts";
import { sha256 } from "../../base/digest.ts";
import type { FastCheck } from "./fast-check.ts";

export interface Plan {
  /** Which of the waiting actions goes next, counted from the oldest. */
  readonly order: readonly number[];
  /** By seat: the draws of that member's model. */
  readonly draws: readonly (readonly number[])[];
  /** The step at which each fault becomes due, and which of the allowed kinds it is. */
  readonly faults: readonly (readonly [step: number, kind: number])[];
}

export type Draw = (bound: number) => number;

/** A stream of chance that depends on nothing but its seed and its name. */
export function seededDraw(seed: number, name: string): Draw {
  let count = 0;
  return (bound) => Number.parseInt(sha256(`${seed} ${name} ${count++}`).slice(0, 12), 16) % bound;
}

export interface Chooser {
  /** The index of the action that goes next. It is then no longer waiting. */
  pick(waiting: readonly object[]): Promise<number>;
  draw(seat: number, bound: number): number;
  /** The kinds of the faults that become due at a step. */
  faultsAt(step: number): number[];
  readonly plan: Plan;
}

const STEPS_PER_FAULT = 20;
const MOST_FAULTS = 4;

export function seededChooser(fc: FastCheck, seed: number, faultKinds: number): Chooser {
  const [scheduler] = fc.sample(fc.scheduler(), { seed, numRuns: 1 });
  const [modelDraw, faultDraw] = [seededDraw(seed, "models"), seededDraw(seed, "faults")];
  const order: number[] = [];
  const draws: number[][] = [];
  const faults: [number, number][] = [];
  const mostFaults = faultKinds === 0 ? 0 : faultDraw(MOST_FAULTS + 1);
  const scheduled = new Set<object>();
  let picked = deferred<object>();

  return {
    plan: { order, draws, faults },
    async pick(waiting) {
      // An action that waits alone leaves nothing to choose.
      const unscheduled = waiting.filter((action) => !scheduled.has(action));
      if (waiting.length === 1 && unscheduled.length === 1) return 0;
      for (const action of unscheduled) {
        scheduled.add(action);
        void scheduler?.schedule(Promise.resolve()).then(() => picked.resolve(action));
      }
      picked = deferred();
      await scheduler?.waitNext(1);
      const action = await picked.promise;
      scheduled.delete(action);
      const index = waiting.indexOf(action);
      if (waiting.length > 1) order.push(index);
      return index;
    },
    draw(seat, bound) {
      const value = modelDraw(bound);
      while (draws.length <= seat) draws.push([]);
      draws[seat]?.push(value);
      return value;
    },
    faultsAt(step) {
      if (faults.length >= mostFaults || faultDraw(STEPS_PER_FAULT) > 0) return [];
      const kind = faultDraw(faultKinds);
      faults.push([step, kind]);
      return [kind];
    },
  };
}

export function plannedChooser(plan: Plan): Chooser {
  const order = plan.order.values();
  const draws = plan.draws.map((seat) => seat.values());
  return {
    plan,
    pick: async (waiting) => (waiting.length > 1 ? (order.next().value ?? 0) % waiting.length : 0),
    draw: (seat, bound) => (draws[seat]?.next().value ?? 0) % bound,
    faultsAt: (step) => plan.faults.filter(([at]) => at === step).map(([, kind]) => kind),
  };
}
