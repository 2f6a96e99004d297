import { lstatSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { RunContext } from "../../roles/context.ts";
import { isDelivered } from "../../workspace/delivered-files.ts";

/** A busy run can go on writing a little after its last sign of life. */
const CRASH_MARGIN_MS = 2000;

/** How the run stood before it was resumed. */
export interface Interruption {
  at: number;
  /** Whether it ended in good order, so that the workspace was recorded just as it was left. */
  wasClean: boolean;
}

/** Records what the user changed in the workspace while the run stood still. */
export async function noticeHandEdits(
  { journal, checkpoints, workspace }: RunContext,
  since: Interruption,
): Promise<void> {
  const { lastSeen } = journal.history;
  const known = lastSeen?.checkpoint;
  if (known && readdirSync(workspace).length === 0) {
    // A workspace that was deleted or moved is no edit. It comes back from its checkpoint.
    await checkpoints.restore(known);
    return;
  }
  const now = await checkpoints.save();
  const changed = known ? await checkpoints.changes(known, now) : await checkpoints.filesIn(now);
  // After a crash the generator's own unrecorded work differs too, and only the time of a change tells them apart.
  const changedSince = (path: string): boolean => {
    const stats = lstatSync(join(workspace, path), { throwIfNoEntry: false });
    return stats ? stats.mtimeMs > since.at + CRASH_MARGIN_MS : changedSince(dirname(path));
  };
  const files = changed.filter((file) => !isDelivered(workspace, file) && (since.wasClean || changedSince(file)));
  if (files.length > 0) journal.append({ type: "edited-by-hand", files });
}
