import { basename } from "node:path";
import { dollars } from "../domain/state/spend.ts";
import { messageOf } from "../domain/util/errors.ts";
import { oneLine } from "../domain/util/text.ts";
import { type RunState, readRun } from "../run/store/state.ts";
import { runFolders } from "../run/store/store.ts";
import { type Flags, invocation } from "./flags.ts";
import { plain, printJson } from "./output/terminal.ts";

/** One damaged journal must not hide the other runs. */
export function readableRuns(): RunState[] {
  return runFolders(invocation()).flatMap((runDir) => {
    try {
      return [readRun(runDir)];
    } catch (error) {
      process.stderr.write(`${basename(runDir)} cannot be read: ${plain(messageOf(error))}\n`);
      return [];
    }
  });
}

export function list(flags: Flags): void {
  const runs = readableRuns();
  if (flags.json) printJson({ runs: runs.map(({ summary }) => summary) });
  else console.log(runs.map(row).join("\n") || "There are no runs yet. Try: whetstone demo");
}

export function row({ summary, history }: RunState): string {
  const { passed, failed, unverified } = summary.criteria;
  const criteria = `${passed}/${passed + failed + unverified}`;
  const brief = `${history.start.demo ? "(demo) " : ""}${plain(oneLine(history.start.brief, 60))}`;
  return [
    summary.run,
    summary.outcome.padEnd(7),
    criteria.padStart(7),
    dollars(summary.spendUsd).padStart(8),
    brief,
  ].join("  ");
}
