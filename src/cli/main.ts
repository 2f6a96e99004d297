#!/usr/bin/env node
import { CommanderError } from "commander";
import { Paused, UsageError } from "../domain/errors.ts";
import { program } from "./program.ts";
import { plain, printJson } from "./terminal.ts";

// A closed terminal or pipe must not take a run down with it.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await program().parseAsync();
} catch (error) {
  if (error instanceof CommanderError && error.exitCode === 0) process.exit(0);
  // Only a command with no run to pause lets a stop come this far.
  if (error instanceof Paused) process.exit(3);
  if (!(error instanceof UsageError || error instanceof CommanderError)) throw error;
  (await import("./detach.ts")).reportToParent({ error: error.message });
  if (error instanceof UsageError) process.stderr.write(`whetstone: ${plain(error.message)}\n`);
  if (process.argv.includes("--json")) printJson({ error: error.message });
  process.exitCode = 2;
}
