import { readFileSync } from "node:fs";
import { Command } from "commander";
import { declareBuilding } from "./commands/building.ts";
import { declareCalibrating } from "./commands/calibrating.ts";
import { declareExporting } from "./commands/exporting.ts";
import { declareManaging } from "./commands/managing.ts";
import type { Declare } from "./commands/options.ts";
import { declareServing } from "./commands/serving.ts";
import { declareStudying } from "./commands/studying.ts";
import { declareTesting } from "./commands/testing.ts";
import { declareViewing } from "./commands/viewing.ts";

// Each command's code is loaded when it is run, so that --help and --version answer at once.

export function program(): Command {
  const { version, description } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  const root = new Command("whetstone").description(description).version(version).exitOverride();
  root.configureOutput({
    outputError: (text, write) =>
      write(text.includes("too many arguments") ? `${text}(Put text that has spaces in quotes.)\n` : text),
  });
  const command: Declare = (usage, summary, ...examples) =>
    root
      .command(usage)
      .description(summary)
      .option("--json", "print one JSON object on standard output")
      .addHelpText("after", `\nExamples:\n${examples.map((example) => `  whetstone ${example}`).join("\n")}`);

  declareBuilding(command);
  declareTesting(command);
  declareExporting(command);
  declareManaging(command);
  declareViewing(command);
  declareCalibrating(command);
  declareStudying(command);
  declareServing(command);
  return root;
}
