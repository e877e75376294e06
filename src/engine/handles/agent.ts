import type { Result } from "../../base/result.ts";
import type { JobReport } from "../../projections/job-report.ts";
import { assembler, type CheckFailure } from "../definition/assemble.ts";
import type {
  AgentConfig,
  Defined,
  DepsOf,
  TeamAgentConfig,
  TeamList,
  ToolList,
} from "../definition/config.ts";
import type { Input } from "../jobs/input.ts";
import type { ResumeOptions, RunOptions } from "./options.ts";
import type { Streamed } from "./run-stream.ts";
import { Runner } from "./runner.ts";
import type { Team } from "./team.ts";
import type { Thread } from "./thread.ts";

/** How a job ended or paused. When an input is refused, nothing is recorded and `job` is empty. */
export type RunResult = JobReport & { readonly thread: Thread };
export type TeamRunResult = RunResult & { readonly team: Team };
export type RunStream = Streamed<RunResult>;
export type TeamRunStream = Streamed<TeamRunResult>;

/** A job whose input is committed, and whose work goes on. */
export interface Submitted {
  readonly thread: Thread;
  readonly job: string;
  readonly result: Promise<RunResult>;
}

export interface TeamSubmitted extends Submitted {
  readonly team: Team;
  readonly result: Promise<TeamRunResult>;
}

type RunArguments<Deps> = unknown extends Deps
  ? [input: Input, options?: RunOptions<Deps>]
  : [input: Input, options: RunOptions<Deps>];

interface Runnable<Deps, Outcome, Submission> extends Defined<Deps> {
  /** Resolves when all the work that the input caused has ended, or cannot go on by itself. */
  run(...args: RunArguments<Deps>): Promise<Outcome>;
  /** As `run`, with events and live text along the way. */
  stream(...args: RunArguments<Deps>): Streamed<Outcome>;
  /** As `run`, but resolves as soon as the input is committed. */
  submit(...args: RunArguments<Deps>): Promise<Submission>;
  /** Carries on after a crash, an abort or a `settle`. Nothing that is recorded is done again. */
  resume(options: ResumeOptions<Deps>): Promise<Outcome>;
  /** Finds every fault in the definition and its environment, without starting a run. */
  check(): Promise<Result<void, CheckFailure>>;
}

export interface Agent<Deps = unknown> extends Runnable<Deps, RunResult, Submitted> {}
export interface TeamAgent<Deps = unknown> extends Runnable<Deps, TeamRunResult, TeamSubmitted> {}

/** Defines an agent. It does no I/O and never throws: `check()` and each run report its faults. */
export function agent<const Team extends TeamList, const Tools extends ToolList = []>(
  config: TeamAgentConfig<Tools, Team>,
): TeamAgent<DepsOf<Tools | Team>>;
export function agent<const Tools extends ToolList = []>(
  config: AgentConfig<Tools>,
): Agent<DepsOf<Tools>>;
export function agent(config: AgentConfig): Agent {
  const runner = new Runner(assembler(config));
  return {
    name: config?.name,
    "~config": config,
    run: (input, options) => runner.run(input, options),
    stream: (input, options) => runner.stream(input, options),
    submit: (input, options) => runner.submit(input, options),
    resume: (options) => runner.resume(options),
    check: () => runner.check(),
  };
}
