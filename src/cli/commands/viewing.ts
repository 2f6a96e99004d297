import { InvalidArgumentError } from "commander";
import { type Declare, repeatable } from "./options.ts";

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a port, from 0 to 65535.");
  return Number(text);
}

export function declareViewing(command: Declare): void {
  command("ui [run]", "open the dashboard, for live and finished runs", "ui", "ui --port 7777 --no-open")
    .option("--port <n>", "the port on 127.0.0.1 (default: any free one)", port)
    .option("--no-open", "only print the address")
    .action(async (run, flags) => (await import("../ui.ts")).ui(run, flags));

  command("report [run]", "write a run's report", "report --out report.html", "report --out pr.md --out junit.xml")
    .requiredOption(
      "--out <file>",
      "by its extension: a self-contained .html, .md or JUnit .xml; repeatable",
      repeatable,
    )
    .action(async (run, flags) => (await import("../report.ts")).report(run, flags));
}
