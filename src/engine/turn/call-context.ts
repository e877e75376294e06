import { callKey } from "../../events/ids.ts";
import type { Principal } from "../../events/values.ts";
import type { Call, Run } from "../../reducers/state.ts";
import type { RunContext } from "../tools/tool.ts";
import type { Activity } from "./activity.ts";
import type { Workplace } from "./workplace.ts";

/** A tool's `ctx`. Its signal is made only if it is read. */
export class CallContext implements RunContext {
  readonly deps: unknown;
  readonly principal: Principal;
  readonly threadId: string;
  readonly member: string;
  readonly effectKey: string;
  readonly storeFiles: readonly string[];
  declare readonly signal: AbortSignal;
  readonly #activity: Activity;

  /** An own property, unlike a class's getter, so that it survives `{ ...ctx }`. */
  static readonly #signal: PropertyDescriptor = {
    enumerable: true,
    get(this: CallContext) {
      return this.#activity.signal;
    },
  };

  constructor(workplace: Workplace, run: Run, call: Call, activity: Activity) {
    this.deps = workplace.deps;
    this.principal = Object.freeze(workplace.principal);
    this.threadId = run.thread;
    this.member = run.member;
    this.effectKey = callKey(run.thread, call.id);
    this.storeFiles = workplace.team.session.log.storage.backend.files;
    this.#activity = activity;
    Object.defineProperty(this, "signal", CallContext.#signal);
  }
}
