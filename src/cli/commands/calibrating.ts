import { count, type Declare, positive, withMachineFlags } from "./options.ts";

const names = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(",").flatMap((name) => name.trim() || []),
];

export function declareCalibrating(command: Declare): void {
  withMachineFlags(
    command(
      "calibrate <dataset>",
      "measure the evaluator on apps with known answers: planted, marks or a folder",
      "calibrate planted --model claude-sonnet-5-6",
      "calibrate marks --tune",
      "calibrate ~/WebTestBench --only 0011,0012 --repeats 1",
    )
      .option("--dir <dir>", "where its runs and report go (default: named for the dataset and the evaluator)")
      .option("--only <names>", "only the apps whose names hold one of these, with commas between", names)
      .option("--repeats <n>", "how often each app is tested", count, 2)
      .option("--parallel <n>", "how many apps are tested at once", count, 2)
      .option("--tune", "propose a change to the evaluator's prompts, and measure it on apps that it did not see")
      .option("--hold-out <names>", "with --tune: the apps to measure on (default: half)", names)
      .option("--budget <usd>", "the most that it may spend in all (default: 50)", positive)
      .option("--model <id>", "the evaluator's model")
      .option("--stall-timeout <seconds>", "how long a reply may bring nothing before it is retried", positive),
  ).action(async (dataset, flags) => (await import("../calibrate.ts")).calibrateCommand(dataset, flags));
}
