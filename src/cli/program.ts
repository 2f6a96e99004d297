import { readFileSync } from "node:fs";
import { Command, InvalidArgumentError } from "commander";

// Each command's code is loaded when it is run, so that --help and --version answer at once.

function positive(text: string): number {
  const value = Number(text.replace(/^\$/, ""));
  if (!Number.isFinite(value) || value <= 0) throw new InvalidArgumentError("Give a number above 0.");
  return value;
}

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}

function withMachineFlags(command: Command): Command {
  return command
    .option("--config <file>", "a YAML file of settings")
    .option("--no-sandbox", "run unconfined; only for a machine that is already disposable");
}

function withRunFlags(command: Command): Command {
  return withMachineFlags(
    command
      .option("--budget <usd>", "the most that the run may spend in all (default: 50)", positive)
      .option("--rounds <n>", "the most rounds of building and testing in all (default: 5)", count)
      .option("--model <id>", "the model for every role")
      .option("--stall-timeout <seconds>", "how long a reply may bring nothing before it is retried", positive),
  );
}

export function program(): Command {
  const { version, description } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  const root = new Command("whetstone").description(description).version(version).exitOverride();
  const command = (usage: string, summary: string, ...examples: string[]): Command =>
    root
      .command(usage)
      .description(summary)
      .option("--json", "print one JSON object on standard output")
      .addHelpText("after", `\nExamples:\n${examples.map((example) => `  whetstone ${example}`).join("\n")}`);

  withRunFlags(
    command(
      "build [brief]",
      "plan, build, test and repair an app",
      'build "a shift planner for a bakery"',
      "build --brief idea.md --dir planner --budget 100",
    )
      .option("--brief <file>", "read the brief from a file")
      .option("--dir <dir>", "a new or empty folder for the app (default: one named for the brief)")
      .option("--mode <mode>", "continuous (default) or solo"),
  ).action(async (brief, flags) => (await import("./runs.ts")).build(brief, flags));

  withRunFlags(
    command("resume [run]", "go on with a paused or failed run", "resume", "resume --budget 80 --rounds 7"),
  ).action(async (run, flags) => (await import("./runs.ts")).resume(run, flags));

  withMachineFlags(
    command(
      "demo [mode]",
      "watch a whole run with a scripted model; needs no key",
      "demo",
      "demo --dir tryout --json",
    ).option("--dir <dir>", "a new or empty folder for the app"),
  ).action(async (mode, flags) => (await import("./runs.ts")).demo(mode, flags));

  command("status [run]", "show where a run stands", "status", "status --json").action(async (run, flags) =>
    (await import("./reading.ts")).status(run, flags),
  );

  command("list", "list all runs, newest first", "list").action(async (flags) =>
    (await import("./reading.ts")).list(flags),
  );

  withMachineFlags(command("doctor", "check that this machine can run a build", "doctor")).action(async (flags) =>
    (await import("./doctor.ts")).doctor(flags),
  );

  return root;
}
