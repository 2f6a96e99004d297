#!/usr/bin/env node
import { CommanderError } from "commander";
import { UsageError } from "../domain/errors.ts";
import { program } from "./program.ts";
import { plain, printJson } from "./terminal.ts";

// A closed terminal or pipe must not take a run down with it.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await program().parseAsync();
} catch (error) {
  if (error instanceof CommanderError && error.exitCode === 0) process.exit(0);
  if (!(error instanceof UsageError || error instanceof CommanderError)) throw error;
  if (error instanceof UsageError) process.stderr.write(`whetstone: ${plain(error.message)}\n`);
  if (process.argv.includes("--json")) printJson({ error: error.message });
  process.exitCode = 2;
}
