import { count, type Declare, withBriefFlags, withMachineFlags, withRunFlags } from "./options.ts";

const BUILDERS = ["--builders <n>", "how many build at once in parallel mode, up to 8 (default: 3)", count] as const;

export function declareBuilding(command: Declare): void {
  withBriefFlags(
    command(
      "build [brief]",
      "plan, build, test and repair an app",
      'build "a shift planner for a bakery"',
      "build --brief idea.md --dir planner --budget 100 --detach",
    ),
    { rounds: "the most rounds of building and testing in a run, a sprint or a feature (default: 8)" },
  )
    .option("--mode <mode>", "continuous (default), sprints, features, parallel or solo")
    .option(...BUILDERS)
    .option("--stack <stack>", "react-fastapi (default), react-fastapi-postgres, react-node, static, none or your own")
    .option("--review-plan", "pause after the spec, so that you can edit it")
    .option("--no-review-plan", "do not, whatever your settings say")
    .action(async (brief, flags) => (await import("../runs.ts")).build(brief, flags));

  withBriefFlags(
    command(
      "design [brief]",
      "design a page through rounds of critique",
      'design "a site for a Dutch art museum" --assets ./brand',
    ),
    { rounds: "the same as --iterations" },
  )
    .option("--iterations <n>", "from 5 to 15 (default: 8)", count)
    .action(async (brief, flags) => (await import("../runs.ts")).design(brief, flags));

  withRunFlags(
    command("resume [run]", "go on with a paused or failed run", "resume", "resume --budget 80 --rounds 7"),
    { rounds: "a new limit on rounds, counting those that are done", budget: "a new cap, counting what is spent" },
  )
    .option(...BUILDERS)
    .action(async (run, flags) => (await import("../runs.ts")).resume(run, flags));

  withMachineFlags(
    command(
      "demo [mode]",
      "watch a whole run with a scripted model; needs no key",
      "demo",
      "demo --dir tryout --json",
      "demo study",
    )
      .option("--dir <dir>", "a new or empty folder for the app")
      .option("--repeats <n>", "for study: runs of each variant (default: 4)", count),
  ).action(async (mode, flags) =>
    mode === "study"
      ? (await import("../studies.ts")).demoStudy(flags)
      : (await import("../runs.ts")).demo(mode, flags),
  );
}
