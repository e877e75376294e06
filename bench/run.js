import { execFileSync } from "node:child_process";
import { availableParallelism, cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { CONTENDERS } from "./contenders.js";
import { report } from "./report.js";
import { medians, WORKLOADS } from "./workloads.js";

const MEASURE = fileURLToPath(new URL("measure.js", import.meta.url));
/** Contenders take turns, round after round, so that a slow spell of the machine falls on all. */
const ROUNDS = 3;
const env = { ...process.env, LANGSMITH_TRACING: "false", LANGCHAIN_TRACING_V2: "false" };

function measure(contender, workload) {
  const start = performance.now();
  const output = execFileSync(process.execPath, [MEASURE, contender, workload], {
    env,
    encoding: "utf8",
  });
  return { ...JSON.parse(output), processMs: performance.now() - start };
}

const results = Object.fromEntries(Object.keys(CONTENDERS).map((name) => [name, {}]));
for (const workload of Object.keys(WORKLOADS)) {
  const rounds = Array.from({ length: ROUNDS }, (_, round) => {
    console.error(`${workload}, round ${round + 1} of ${ROUNDS}`);
    return Object.keys(CONTENDERS).map((contender) => measure(contender, workload));
  });
  for (const [index, contender] of Object.keys(CONTENDERS).entries()) {
    results[contender][workload] = medians(rounds.map((round) => round[index]));
  }
}

console.log(
  `\n${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}\n`,
);
console.log(report(results));
