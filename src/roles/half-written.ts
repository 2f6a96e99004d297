import { rm } from "node:fs/promises";
import { join } from "node:path";
import { isHalfWritten } from "../agent/claude/own-files.ts";
import type { SharedWorkspace } from "../workspace/user-changes.ts";

/** Clears what a crash in mid-write left, which would otherwise be delivered. A checkpoint keeps a copy. */
export async function clearHalfWritten({
  checkpoints,
  dir,
}: Pick<SharedWorkspace, "checkpoints" | "dir">): Promise<void> {
  const files = await checkpoints.filesIn(await checkpoints.save());
  for (const file of files.filter(isHalfWritten)) await rm(join(dir, file), { force: true });
}
