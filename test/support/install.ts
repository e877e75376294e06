import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { node, ROOT } from "./processes.ts";

/**
 * Makes a user's project with the packed package in it. Only the declared dependencies are there,
 * linked from this checkout so that nothing is downloaded or compiled.
 */
export function installPacked(project, extraPackages) {
  // Packed from a copy without scripts, because packing would rebuild what other tests are running.
  const { scripts: _scripts, ...manifest } = JSON.parse(
    readFileSync(join(ROOT, "package.json"), "utf8"),
  );
  const cwd = join(project, "source");
  for (const folder of manifest.files)
    cpSync(join(ROOT, folder), join(cwd, folder), { recursive: true });
  writeFileSync(join(cwd, "package.json"), JSON.stringify(manifest));
  const packed = execFileSync("npm", ["pack", "--silent"], { cwd, encoding: "utf8" });

  const target = join(project, "node_modules/teamlog");
  mkdirSync(target, { recursive: true });
  execFileSync("tar", ["-xzf", join(cwd, packed.trim()), "-C", target, "--strip-components=1"]);

  for (const name of [...Object.keys(manifest.dependencies), ...extraPackages]) {
    const link = join(project, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), link);
  }
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
}

/** Type-checks files strictly, and compiles them in place. */
export function compile(project, args) {
  const options = ["--strict", "--module", "nodenext", "--target", "es2023", "--types", "node"];
  return node([join(ROOT, "node_modules/typescript/bin/tsc"), ...options, ...args], {
    cwd: project,
  }).ended;
}
