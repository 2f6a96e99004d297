import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { RunContext } from "../../roles/context.ts";

/** The agent's Write and Edit tools fill a file of this name, and then rename it over the real one. */
const HALF_WRITTEN = /\.tmp\.\d+\.[0-9a-f]{12}$/;

/** Clears what a crash in mid-write left, which would otherwise be delivered. A checkpoint keeps a copy. */
export async function clearHalfWritten({
  checkpoints,
  workspace,
}: Pick<RunContext, "checkpoints" | "workspace">): Promise<void> {
  const files = await checkpoints.filesIn(await checkpoints.save());
  for (const file of files.filter((each) => HALF_WRITTEN.test(each))) await rm(join(workspace, file), { force: true });
}
