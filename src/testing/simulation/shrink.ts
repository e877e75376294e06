/** Making a failing history short: a simpler input, fewer faults, fewer calls, less reordering. */
import type { Arbitrary, Parameters } from "fast-check";
import { type Plan, plannedChooser } from "./choices.ts";
import type { FastCheck } from "./fast-check.ts";
import { isArbitrary } from "./inputs.ts";
import { runTrial, type Setup, type Trial } from "./trial.ts";

/** Counted in work and not in time, so that a seed always shrinks to the same history. */
const MOST_ATTEMPTS = 1_500;
const MOST_EVENTS = 200_000;

class Shrinker {
  best: Trial;
  readonly #fc: FastCheck;
  readonly #setup: Setup;
  readonly #firstLength: number;
  #attempts = 0;
  #events = 0;

  constructor(fc: FastCheck, setup: Setup, failed: Trial) {
    this.#fc = fc;
    this.#setup = setup;
    this.best = failed;
    this.#firstLength = failed.history.events.length;
  }

  /** Has fast-check shrink one part, keeping each version that fails alike, with fewer faults or else no more events. */
  async shrink<T>(
    arbitrary: Arbitrary<T>,
    from: Parameters<[T]>,
    change: (value: T) => Partial<Plan> & { input?: unknown },
  ): Promise<void> {
    const passes = async (value: T): Promise<boolean> => {
      if (this.#attempts++ >= MOST_ATTEMPTS || this.#events >= MOST_EVENTS) return true;
      const { history, plan, verdict } = this.best;
      const { input = history.input, ...changed } = change(value);
      const trial = await runTrial(
        this.#setup,
        history.seed,
        input,
        plannedChooser({ ...plan, ...changed }),
      );
      this.#events += trial.history.events.length;
      const growth =
        trial.history.faults.length - history.faults.length ||
        trial.history.events.length - history.events.length;
      const isWorse = growth > 0 || trial.history.events.length > this.#firstLength;
      if (trial.verdict?.rule !== verdict?.rule || isWorse) return true;
      this.best = trial;
      return false;
    };
    await this.#fc.check(this.#fc.asyncProperty(arbitrary, passes), { numRuns: 1, ...from });
  }

  async shrinkPlan(): Promise<void> {
    const fc = this.#fc;
    const tape = fc.array(fc.nat(), { maxLength: 2 ** 30 });
    const faults = fc.array(fc.tuple(fc.nat(), fc.nat()));
    const tapeOf = (values: readonly number[]): Parameters<[number[]]> => ({
      examples: [[[...values]]],
    });

    await this.shrink(
      faults,
      { examples: [[this.best.plan.faults.map(([step, kind]) => [step, kind])]] },
      (faults) => ({ faults }),
    );
    for (const [seat, draws] of this.best.plan.draws.entries()) {
      const withDraws = (values: readonly number[]) => ({
        draws: this.best.plan.draws.with(seat, values),
      });
      await this.#shorten(draws, withDraws);
      await this.shrink(tape, tapeOf(this.best.plan.draws[seat] ?? []), withDraws);
    }
    await this.#shorten(this.best.plan.order, (order) => ({ order }));
  }

  /** fast-check drops an array's first items, which shifts all later choices. Dropping the last does not. */
  #shorten(
    values: readonly number[],
    change: (values: readonly number[]) => Partial<Plan>,
  ): Promise<void> {
    return this.shrink(this.#fc.nat(), { examples: [[values.length]] }, (length) =>
      change(values.slice(0, length)),
    );
  }
}

export async function shrink(fc: FastCheck, setup: Setup, failed: Trial): Promise<Trial> {
  const shrinker = new Shrinker(fc, setup, failed);
  const { input } = setup.scenario;
  if (isArbitrary(input))
    await shrinker.shrink(input, { seed: failed.history.seed }, (value) => ({ input: value }));
  const size = ({ history }: Trial): string => `${history.faults.length} ${history.events.length}`;
  for (let before = ""; size(shrinker.best) !== before; ) {
    before = size(shrinker.best);
    await shrinker.shrinkPlan();
  }
  // Played once more, so that its store holds it and not the last attempt.
  const { history, plan } = shrinker.best;
  const again = await runTrial(setup, history.seed, history.input, plannedChooser(plan));
  return again.verdict ? again : shrinker.best;
}
