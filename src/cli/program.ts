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
    .option("--app-env <file>", "the app's settings and secrets, as NAME=value lines")
    .option(
      "--allow-origin <origin>",
      "another origin that the browser may visit; repeatable",
      (origin, all: string[] = []) => [...all, origin],
    )
    .option("--no-sandbox", "run unconfined; only for a machine that is already disposable");
}

function withRunFlags(command: Command): Command {
  return withMachineFlags(
    command
      .option("--budget <usd>", "the most that the run may spend in all (default: 50)", positive)
      .option("--rounds <n>", "the most rounds of building and testing in all (default: 5)", count)
      .option("--until <time>", 'when to have stopped: 07:00, 6h or "2027-01-31 07:00"')
      .option("--detach", "run on without the terminal")
      .option("--on-end <command>", "run this when the run ends or pauses, with its JSON on standard input")
      .option("--model <id>", "the model for every role")
      .option("--stall-timeout <seconds>", "how long a reply may bring nothing before it is retried", positive),
  );
}

function withBriefFlags(command: Command): Command {
  return withRunFlags(
    command
      .option("--brief <file>", "read the brief from a file, or from standard input with -")
      .option("--dir <dir>", "a new folder for the app (default: one named for the brief), or a repository to change")
      .option("--assets <dir>", "a logo, photos, copy, brand rules or a sketch for the roles to use"),
  );
}

function withTargetFlags(command: Command): Command {
  return command
    .option("--reset <command>", "for a URL: a command that gives the app fresh data")
    .option("--login <file>", "start signed in: Playwright's storage state, or a check that signs in");
}

const ALLOW_WRITES = [
  "--allow-writes",
  "for a URL: send more than GET and HEAD, though it may hold real data",
] as const;

export function program(): Command {
  const { version, description } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  const root = new Command("whetstone").description(description).version(version).exitOverride();
  const command = (usage: string, summary: string, ...examples: string[]): Command =>
    root
      .command(usage)
      .description(summary)
      .option("--json", "print one JSON object on standard output")
      .addHelpText("after", `\nExamples:\n${examples.map((example) => `  whetstone ${example}`).join("\n")}`);

  withBriefFlags(
    command(
      "build [brief]",
      "plan, build, test and repair an app",
      'build "a shift planner for a bakery"',
      "build --brief idea.md --dir planner --budget 100 --detach",
    ),
  )
    .option("--mode <mode>", "continuous (default), sprints, features or solo")
    .option("--stack <stack>", "react-fastapi (default), react-fastapi-postgres, react-node, static, none or your own")
    .option("--review-plan", "pause after the spec, so that you can edit it")
    .action(async (brief, flags) => (await import("./runs.ts")).build(brief, flags));

  withBriefFlags(
    command(
      "design [brief]",
      "design a page through rounds of critique",
      'design "a site for a Dutch art museum" --assets ./brand',
    ),
  )
    .option("--iterations <n>", "from 5 to 15 (default: 8)", count)
    .action(async (brief, flags) => (await import("./runs.ts")).design(brief, flags));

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

  withRunFlags(
    withTargetFlags(
      command(
        "qa <url|dir>",
        "have the evaluator test any app against your criteria",
        "qa ./shop --criteria criteria.txt",
        'qa http://localhost:3000 --criteria criteria.txt --reset "npm run seed"',
      )
        .requiredOption("--criteria <file>", "one criterion a line")
        .option(...ALLOW_WRITES),
    ),
  ).action(async (target, flags) => (await import("./runs.ts")).qa(target, flags));

  withMachineFlags(
    withTargetFlags(
      command(
        "check <url|dir> <checks...>",
        "replay check files or folders, with no model",
        "check . e2e/checks",
        "check http://localhost:3000 login.yaml",
      ),
    ),
  ).action(async (target, checks, flags) => (await import("./probes.ts")).check(target, checks, flags));

  withMachineFlags(
    withTargetFlags(
      command(
        "sweep <url|dir>",
        "find crashes, dead controls and other defects, with no model",
        "sweep ./dist",
        "sweep http://localhost:3000 --allow-writes",
      )
        .option("--seconds <n>", "the longest it may take (default: 120)", positive)
        .option(...ALLOW_WRITES),
    ),
  ).action(async (target, flags) => (await import("./probes.ts")).sweep(target, flags));

  command("status [run]", "show where a run stands", "status", "status --follow")
    .option("--follow", "watch it until it ends or pauses")
    .action(async (run, flags) =>
      flags.follow
        ? (await import("./control.ts")).follow(run, flags)
        : (await import("./status.ts")).status(run, flags),
    );

  const control = () => import("./control.ts");
  command("stop [run]", "pause a run; resume goes on with it", "stop").action(async (run, flags) =>
    (await control()).stop(run, flags),
  );
  command("steer <note> [run]", "tell the working role something", 'steer "Weeks start on Sunday"').action(
    async (note, run, flags) => (await control()).steer(note, run, flags),
  );
  command("waive <criterion> <reason> [run]", "set a criterion aside", 'waive F3.2 "We never print"').action(
    async (criterion, reason, run, flags) => (await control()).waive(criterion, reason, run, flags),
  );
  command("restore <round> [run]", "put a round in the workspace; what is there now is kept", "restore 2").action(
    async (round, run, flags) => (await control()).restore(round, run, flags),
  );
  command("prune", "delete the records of finished runs, and never an app", "prune")
    .option("--yes", "do not ask first")
    .action(async (flags) => (await control()).prune(flags));

  command("list", "list all runs, newest first", "list").action(async (flags) =>
    (await import("./list.ts")).list(flags),
  );

  withMachineFlags(command("doctor", "check that this machine can run a build", "doctor")).action(async (flags) =>
    (await import("./doctor.ts")).doctor(flags),
  );

  return root;
}
