import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Overview } from "../domain/views/overview.ts";
import { journalFile } from "./file.ts";

// A cache of the last fold, so that `status` on a long night's run answers at once. It is no state: it counts only
// for the very journal and the very build that made it, and without it the journal is read as usual.

const cacheFile = (runDir: string): string => join(runDir, "overview.json");

function stampOf(runDir: string): string {
  const { size, mtimeMs } = statSync(journalFile(runDir));
  return `${size} ${mtimeMs} ${statSync(import.meta.filename).ctimeMs}`;
}

/** Call this once the run has ended or paused, and before its lock is let go. */
export function keepOverview(runDir: string, overview: Overview): void {
  try {
    writeFileSync(cacheFile(runDir), JSON.stringify({ stamp: stampOf(runDir), overview }));
  } catch {}
}

export function lastOverview(runDir: string): Overview | undefined {
  try {
    const { stamp, overview } = JSON.parse(readFileSync(cacheFile(runDir), "utf8"));
    return stamp === stampOf(runDir) ? overview : undefined;
  } catch {
    return undefined;
  }
}
