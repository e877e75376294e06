export type { Move, PromptMessage, Script, ScriptContext, Step } from "./scripted-model.ts";
export { call, say, scriptedModel } from "./scripted-model.ts";
