import { rm } from "node:fs/promises";
import { join } from "node:path";
import { isHalfWritten } from "../../agent/claude/own-files.ts";
import type { RunContext } from "../../roles/context.ts";

/** Clears what a crash in mid-write left, which would otherwise be delivered. A checkpoint keeps a copy. */
export async function clearHalfWritten({
  checkpoints,
  workspace,
}: Pick<RunContext, "checkpoints" | "workspace">): Promise<void> {
  const files = await checkpoints.filesIn(await checkpoints.save());
  for (const file of files.filter(isHalfWritten)) await rm(join(workspace, file), { force: true });
}
