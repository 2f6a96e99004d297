import type { History } from "../../domain/state/history.ts";
import { lastAliveAt } from "../../journal/lock.ts";
import { clearHalfWritten } from "../../roles/half-written.ts";
import { noticeUserChanges, type SharedWorkspace } from "../../workspace/user-changes.ts";
import { holdsFiles } from "../input/workspace-folder.ts";

/** How the run stood before it was taken up again. */
export interface Interruption {
  /** When it was last alive, if it died while it may have been writing to the workspace. */
  crashedAt?: number;
}

export function interruptionOf(runDir: string, { workspace, lastSeen }: History): Interruption {
  return (workspace.isBeingWritten ?? !lastSeen?.wasLeft) ? { crashedAt: lastAliveAt(runDir) } : {};
}

/** Records what became of the workspace while the run stood still. */
export async function catchUp(shared: SharedWorkspace, { crashedAt }: Interruption): Promise<void> {
  const known = shared.journal.history.lastSeen?.checkpoint;
  // A workspace that was deleted or moved is no edit. It comes back from its checkpoint.
  if (known && !holdsFiles(shared.dir)) await shared.checkpoints.restore(known);
  else await clearHalfWritten(shared);
  await noticeUserChanges(shared, crashedAt);
}
