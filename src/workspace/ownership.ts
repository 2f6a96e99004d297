import { lstatSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

// The mark lies in the app's own .git, where it is in no commit or checkpoint, and goes when the folder is reused.
export const RUN_MARK = "whetstone-run";
const markIn = (folder: string): string => join(folder, ".git", RUN_MARK);

const hasRepository = (folder: string): boolean =>
  Boolean(lstatSync(join(folder, ".git"), { throwIfNoEntry: false })?.isDirectory());

/** Call this only when no agent runs, since one could put a link in its way. */
export function markWorkspace(workspace: string, run: string): void {
  if (!hasRepository(workspace) || runThatBuilt(workspace) === run) return;
  rmSync(markIn(workspace), { recursive: true, force: true });
  writeFileSync(markIn(workspace), `${run}\n`, { flag: "wx" });
}

export function runThatBuilt(folder: string): string | undefined {
  try {
    const stats = lstatSync(markIn(folder));
    return stats.isFile() && stats.size < 100 ? readFileSync(markIn(folder), "utf8").trim() : undefined;
  } catch {
    return undefined;
  }
}
