import type { Command } from "commander";
import { count, type Declare, positive } from "./options.ts";

function withFleetFlags(command: Command): Command {
  return command
    .option("--namespace <name>", "Temporal's namespace", "default")
    .option("--queue <name>", "Temporal's task queue", "whetstone")
    .option("--config <file>", "a YAML file of settings, of which those that describe this machine are used")
    .option("--no-sandbox", "run unconfined; only for a machine that is already disposable");
}

export function declareStudying(command: Declare): void {
  withFleetFlags(
    command(
      "study <file|dir>",
      "compare variants of the harness, or go on with the study in a folder",
      "study studies/ablation.yaml --dry-run",
      "study studies/ablation.yaml --model claude-sonnet-5-6 --dir sonnet",
      "study sonnet --budget 900 --temporal 10.0.0.5:7233",
    )
      .option("--dir <dir>", "a folder for the apps and the report (default: one named for the file)")
      .option("--budget <usd>", "the most that the whole study may spend, in place of the file's", positive)
      .option("--repeats <n>", "runs of each variant on each brief, in place of the file's", count)
      .option("--model <id>", "the model for every variant that names none; never the grader's")
      .option("--parallel <n>", "cells under way at once (default: 2, or 16 on a fleet)", count)
      .option("--dry-run", "check the file and show the cells and the cap, and stop there")
      .option("--temporal <address>", "hand the cells to `whetstone worker` processes, through this server")
      .option("--heartbeat-timeout <seconds>", "when a silent worker's cell goes to another", count, 30),
  ).action(async (file, flags) => (await import("../studies.ts")).study(file, flags));

  withFleetFlags(
    command("worker", "run the cells of studies for a fleet", "worker --temporal 10.0.0.5:7233 --parallel 4")
      .option("--temporal <address>", "the Temporal server", "127.0.0.1:7233")
      .option("--parallel <n>", "cells that this worker runs at once (default: 2)", count),
  ).action(async (flags) => (await import("../studies.ts")).worker(flags));
}
