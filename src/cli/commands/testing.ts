import type { Command } from "commander";
import {
  ALLOW_WRITES,
  type Declare,
  positive,
  repeatable,
  START_PATH,
  withMachineFlags,
  withRunFlags,
  withTargetFlags,
} from "./options.ts";

function withTestingFlags(command: Command): Command {
  return withTargetFlags(command).option(
    "--out <file>",
    "write a report: .html, .md or JUnit .xml; repeatable",
    repeatable,
  );
}

export function declareTesting(command: Declare): void {
  withMachineFlags(
    command(
      "init [dir]",
      "work out how a project starts, try that, and write its manifest",
      "init",
      "init ./shop --path /admin/",
    ).option(...START_PATH),
  ).action(async (dir, flags) => (await import("../init.ts")).init(dir, flags));

  withRunFlags(
    withTestingFlags(
      command(
        "qa <url|dir>",
        "have the evaluator test any app against your criteria",
        "qa ./shop --criteria criteria.txt",
        'qa http://localhost:3000 --criteria criteria.txt --reset "npm run seed"',
      )
        .requiredOption("--criteria <file>", "one criterion a line")
        .option("--brief <file>", "what the app is for, in the light of which the criteria are read")
        .option(...ALLOW_WRITES),
    ),
    { rounds: "the most rounds of testing; a later one retests what is unverified (default: 1)" },
  ).action(async (target, flags) => (await import("../runs.ts")).qa(target, flags));

  withMachineFlags(
    withTestingFlags(
      command(
        "check <url|dir> <checks...>",
        "replay check files or folders, with no model",
        "check . e2e/checks --out junit.xml --out summary.md",
        "check http://localhost:3000 login.yaml",
      ),
    ),
  ).action(async (target, checks, flags) => (await import("../check-and-sweep.ts")).check(target, checks, flags));

  withMachineFlags(
    withTestingFlags(
      command(
        "sweep <url|dir>",
        "find crashes, dead controls and other defects, with no model",
        "sweep ./dist --out sweep.html",
        "sweep http://localhost:3000 --allow-writes",
        "sweep . --baseline sweep-baseline.json",
      )
        .option("--seconds <n>", "the longest it may take (default: 120)", positive)
        .option("--baseline <file>", "fail only on findings that are not in this file")
        .option("--update-baseline", "write what is found to the baseline, or create it")
        .option(...ALLOW_WRITES),
    ),
  ).action(async (target, flags) => (await import("../check-and-sweep.ts")).sweep(target, flags));
}
