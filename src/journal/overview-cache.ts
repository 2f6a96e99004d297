import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Overview } from "../domain/views/overview.ts";
import { journalFile } from "./file.ts";

// Caches of the last fold, so that `status` and `list` answer at once on a long night's run. They are no state: each
// counts only for the very journal that it was made from, and without it the journal is read as usual.

export type Listing = Pick<Overview, "summary" | "brief" | "isDemo">;

const OVERVIEW = "overview.json";
const LISTING = "listing.json";
const LONGEST_BRIEF = 500;

export function journalStamp(runDir: string): string {
  const { size, mtimeMs } = statSync(journalFile(runDir));
  return `${size} ${mtimeMs}`;
}

/** An overview's wording changes with the build. A listing holds only what is public, so it outlasts an upgrade. */
const overviewStamp = (runDir: string): string => `${journalStamp(runDir)} ${statSync(import.meta.filename).ctimeMs}`;

/** Call this once the run has ended or paused, and before its lock is let go. */
export function keepOverview(runDir: string, overview: Overview): void {
  keep(join(runDir, OVERVIEW), overviewStamp(runDir), overview);
  keepListing(runDir, overview, journalStamp(runDir));
}

export function keepListing(runDir: string, { summary, brief, isDemo }: Listing, stamp: string): void {
  keep(join(runDir, LISTING), stamp, { summary, brief: brief.slice(0, LONGEST_BRIEF), isDemo });
}

export const lastOverview = (runDir: string): Overview | undefined => last(runDir, OVERVIEW, overviewStamp);
export const lastListing = (runDir: string): Listing | undefined => last(runDir, LISTING, journalStamp);

function keep(file: string, stamp: string, value: unknown): void {
  try {
    writeFileSync(file, JSON.stringify({ stamp, value }));
  } catch {}
}

function last<Value>(runDir: string, name: string, stampOf: (runDir: string) => string): Value | undefined {
  try {
    const { stamp, value } = JSON.parse(readFileSync(join(runDir, name), "utf8"));
    return stamp === stampOf(runDir) ? value : undefined;
  } catch {
    return undefined;
  }
}
