import { basename } from "node:path";
import { dollars } from "../domain/state/spend.ts";
import { messageOf } from "../domain/util/errors.ts";
import { oneLine } from "../domain/util/text.ts";
import type { Listing } from "../journal/overview-cache.ts";
import { listingOf } from "../run/store/listing.ts";
import { runFolders } from "../run/store/store.ts";
import { type Flags, invocation } from "./flags.ts";
import { plain, printJson, say } from "./output/terminal.ts";

const PROGRESS_EVERY_MS = 2000;

/** Reads each run, newest first. One damaged journal must not hide the others. */
export async function readEachRun<Run>(read: (runDir: string) => Run | Promise<Run>): Promise<Run[]> {
  const folders = runFolders(invocation());
  const runs: Run[] = [];
  let saidAt = Date.now();
  for (const [index, runDir] of folders.entries()) {
    if (Date.now() - saidAt > PROGRESS_EVERY_MS) {
      saidAt = Date.now();
      say(`Reading run ${index + 1} of ${folders.length}`);
    }
    try {
      runs.push(await read(runDir));
    } catch (error) {
      say(`${basename(runDir)} cannot be read: ${messageOf(error)}`);
    }
  }
  return runs;
}

export async function list(flags: Flags): Promise<void> {
  const runs = await readEachRun(listingOf);
  if (flags.json) printJson({ runs: runs.map(({ summary }) => summary) });
  else console.log(runs.map(row).join("\n") || "There are no runs yet. Try: whetstone demo");
}

export function row({ summary, brief, isDemo }: Listing): string {
  const { passed, failed, unverified } = summary.criteria;
  const criteria = `${passed}/${passed + failed + unverified}`;
  return [
    summary.run,
    summary.outcome.padEnd(7),
    criteria.padStart(7),
    dollars(summary.spendUsd).padStart(8),
    `${isDemo ? "(demo) " : ""}${plain(oneLine(brief, 60))}`,
  ].join("  ");
}
