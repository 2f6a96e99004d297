#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { CommanderError } from "commander";
import { messageOf, Paused, UsageError } from "../domain/util/errors.ts";
import { plain, printJson } from "./output/terminal.ts";
import { program } from "./program.ts";

// Left to itself, V8 lets garbage grow to four times the live heap, as each pass over a large repository makes it do.
setFlagsFromString("--heap-growing-percent=20");

// A closed terminal or pipe must not take a run down with it.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await program().parseAsync();
} catch (error) {
  process.exitCode = await explain(error);
}

async function explain(error: unknown): Promise<number> {
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  // A run turns its own stops and faults into a pause. Whatever comes this far came before any spend, or needed none.
  const message = messageOf(error);
  const isExpected =
    error instanceof UsageError || error instanceof Paused || (error instanceof Error && "syscall" in error);
  if (!(error instanceof CommanderError)) console.error(isExpected ? `whetstone: ${plain(message)}` : error);
  if (process.argv.includes("--json")) printJson({ error: message });
  (await import("./detach.ts")).reportToParent({ error: message });
  return error instanceof Paused ? 3 : 2;
}
