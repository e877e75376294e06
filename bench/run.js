import { execFileSync } from "node:child_process";
import { availableParallelism, cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { CONTENDERS } from "./contenders.js";
import { report } from "./report.js";
import { median, WORKLOADS } from "./workloads.js";

const MEASURE = fileURLToPath(new URL("measure.js", import.meta.url));
const COLD_STARTS = 7;
const env = { ...process.env, LANGSMITH_TRACING: "false", LANGCHAIN_TRACING_V2: "false" };

function measure(contender, workload) {
  const start = performance.now();
  const output = execFileSync(process.execPath, [MEASURE, contender, workload], {
    env,
    encoding: "utf8",
  });
  return { ...JSON.parse(output), processMs: performance.now() - start };
}

function measureCold(contender) {
  const starts = Array.from({ length: COLD_STARTS }, () => measure(contender, "cold").processMs);
  return { processMs: median(starts) };
}

const results = Object.fromEntries(Object.keys(CONTENDERS).map((name) => [name, {}]));
for (const workload of Object.keys(WORKLOADS)) {
  for (const [contender, { title }] of Object.entries(CONTENDERS)) {
    console.error(`${workload}: ${title}`);
    results[contender][workload] =
      workload === "cold" ? measureCold(contender) : measure(contender, workload);
  }
}

console.log(
  `\n${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}\n`,
);
console.log(report(results));
