import type * as FastCheckModule from "fast-check";
import { ConfigError } from "../../base/errors.ts";

export type FastCheck = typeof FastCheckModule;

/** It is an optional peer: scripted models must work without it. */
export function loadFastCheck(): Promise<FastCheck> {
  return import("fast-check").catch(() => {
    const message = "Simulation needs fast-check 4. Install it: npm install --save-dev fast-check";
    throw new ConfigError({ code: "capability_missing", message });
  });
}
