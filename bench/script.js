/** What every contender's model and tool do, so that all are given the same work. */

export const TEXT = "The quick brown fox jumps over the lazy dog. ".repeat(5).slice(0, 200);
export const MEMBERS = Array.from({ length: 8 }, (_, index) => `member_${index}`);
export const MEMBER_STEPS = 5;

/** Counts of what really ran, which each workload asserts. */
export const counts = { model: 0, tool: 0 };

export function lookUp() {
  counts.tool += 1;
  return TEXT;
}

/** A model that calls the tool `steps` times and then answers. `step` counts its replies so far. */
export const worker = (steps) => (step) => {
  counts.model += 1;
  return step < steps ? [{ tool: "look_up", input: { page: step } }] : TEXT;
};

/** A model that hands a task to each member with `tool`, and then answers. */
export const leader = (tool) => (step) => {
  counts.model += 1;
  return step === 0 ? MEMBERS.map((member) => ({ tool, input: { member, task: TEXT } })) : TEXT;
};
