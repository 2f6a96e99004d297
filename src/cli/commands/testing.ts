import { ALLOW_WRITES, type Declare, positive, withMachineFlags, withRunFlags, withTargetFlags } from "./options.ts";

export function declareTesting(command: Declare): void {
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
  ).action(async (target, flags) => (await import("../runs.ts")).qa(target, flags));

  withMachineFlags(
    withTargetFlags(
      command(
        "check <url|dir> <checks...>",
        "replay check files or folders, with no model",
        "check . e2e/checks",
        "check http://localhost:3000 login.yaml",
      ),
    ),
  ).action(async (target, checks, flags) => (await import("../probes.ts")).check(target, checks, flags));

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
  ).action(async (target, flags) => (await import("../probes.ts")).sweep(target, flags));
}
