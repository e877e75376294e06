export type { PromptMessage } from "../reducers/prompt.ts";
export {
  type CheckTeamOptions,
  checkTeam,
  HistoryError,
  type SimulateOptions,
  simulate,
} from "./check-team.ts";
export { type RandomModelOptions, randomModel } from "./random-model.ts";
export { type RerunFailure, type RerunOptions, rerun } from "./rerun/rerun.ts";
export type { Move, Script, ScriptContext, Step } from "./scripted-model.ts";
export { call, say, scriptedModel } from "./scripted-model.ts";
export type { History, MessageRecord, TaskRecord, ToolCall } from "./simulation/history.ts";
export type { Fault, Sim } from "./simulation/options.ts";
