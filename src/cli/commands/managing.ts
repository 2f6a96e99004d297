import { type Declare, withMachineFlags } from "./options.ts";

export function declareManaging(command: Declare): void {
  command("status [run]", "show where a run stands", "status", "status --follow")
    .option("--follow", "watch it until it ends or pauses")
    .action(async (run, flags) =>
      flags.follow
        ? (await import("../control.ts")).follow(run, flags)
        : (await import("../status.ts")).status(run, flags),
    );

  const control = () => import("../control.ts");
  command("stop [run]", "pause a run; resume goes on with it", "stop").action(async (run, flags) =>
    (await control()).stop(run, flags),
  );
  command("steer <note> [run]", "tell the working role something", 'steer "Weeks start on Sunday"').action(
    async (note, run, flags) => (await control()).steer(note, run, flags),
  );
  command("waive <criterion> <reason> [run]", "set a criterion aside", 'waive F3.2 "We never print"').action(
    async (criterion, reason, run, flags) => (await control()).waive(criterion, reason, run, flags),
  );
  command("unwaive <criterion> [run]", "take a waiver back", "unwaive F3.2").action(async (criterion, run, flags) =>
    (await control()).unwaive(criterion, run, flags),
  );
  command(
    "restore <round> [run]",
    "put a round, or what was set aside, in the workspace; what is there now is kept",
    "restore 2",
  ).action(async (round, run, flags) => (await control()).restore(round, run, flags));
  command(
    "prune [runs...]",
    "delete the records of finished runs, or of those named; never an app",
    "prune",
    "prune 3f9a --yes",
  )
    .option("--all", "also finished runs that can be resumed, or that hold the only copy of something")
    .option("--yes", "do not ask first")
    .action(async (runs, flags) => (await import("../prune.ts")).prune(runs, flags));

  command("list", "list all runs, newest first", "list").action(async (flags) =>
    (await import("../list.ts")).list(flags),
  );

  withMachineFlags(
    command("doctor", "check this machine, and try the start of a build for nothing", "doctor", "doctor --live"),
  )
    .option("--live", "also try the key, with one tiny request to each model, for well under a cent")
    .option("--model <id>", "the model to try")
    .action(async (flags) => (await import("../doctor.ts")).doctor(flags));
}
