import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Starts a real process, which the test's end kills if it is still there. */
export function start(command, args, options = {}) {
  const child = spawn(command, args, { cwd: ROOT, ...options });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    child,
    nextLine: async () => (await lines.next()).value,
    ended: once(child, "close").then(([code, signal]) => ({ code, signal, ...output })),
  };
}

export const node = (args, options = {}) => start(process.execPath, args, options);

/** Runs one of the programs in test/programs on the built package. */
export const program = (name, ...args) =>
  node([`${ROOT}test/programs/${name}.js`, ...args.map(String)]);

export const teamlog = (args, { env = {}, ...options } = {}) =>
  node([`${ROOT}dist/cli/main.js`, ...args], {
    ...options,
    env: { ...process.env, NO_COLOR: "1", ...env },
  });
