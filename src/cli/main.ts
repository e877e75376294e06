#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { messageOf } from "../base/text.ts";
import { oneLine, printable, UsageError } from "./terminal.ts";

const EXIT = { failure: 1, usage: 2 };

const { version }: { version: string } = createRequire(import.meta.url)("../../package.json");

const program = new Command("teamlog")
  .description("Teams of AI agents on an append-only log.")
  .version(version)
  .configureOutput({
    outputError: (text, write) => write(`teamlog: ${oneLine(text)}; see teamlog --help\n`),
  })
  .exitOverride();

program
  .command("demo")
  .description("Watch a lead and three members survey a folder, then rebuild them from the log.")
  .argument("[folder]", "the folder to survey; it is only read", ".")
  .option("--model <provider/model>", "a real model, in place of the scripted ones")
  .action(async (folder: string, options: { model?: string }) => {
    const { demo } = await import("./demo/demo.ts");
    await demo(folder, options.model);
  });

// A reader that has had enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
  } else {
    const [firstLine = ""] = messageOf(error).split("\n");
    process.stderr.write(`teamlog: ${printable(firstLine)}\n`);
    process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failure;
  }
}
