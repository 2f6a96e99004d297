import { lstatSync } from "node:fs";
import { join } from "node:path";
import { ownTests, readDeliveredTests } from "../../export/delivered-tests.ts";
import { GENERATED_LIST } from "../../workspace/generated-files.ts";
import type { SharedWorkspace } from "../../workspace/user-changes.ts";

/**
 * Records what the user did to the delivered files while the run stood still, so that no later delivery undoes it.
 * After a crash, only the files written since `crashedAt` are known to be theirs.
 */
export async function noticeDeliveredEdits(context: SharedWorkspace, crashedAt: number | undefined): Promise<void> {
  const { journal, checkpoints, dir } = context;
  const { lastSeen, startCommand, start } = journal.history;
  const now = await checkpoints.save();
  if (!lastSeen || (await checkpoints.filesIn(now)).length === 0) return;
  const isUsers = (path: string): boolean =>
    crashedAt === undefined || (lstatSync(join(dir, path), { throwIfNoEntry: false })?.ctimeMs ?? 0) > crashedAt;
  const edits = (await checkpoints.versions(lastSeen.checkpoint, now)).filter(({ path }) => isUsers(path));

  const launcher = startCommand?.replace(/^node /, "");
  const tests = await readDeliveredTests(dir);
  const isInTests = (path: string): boolean => tests !== undefined && path.startsWith(`${tests.folder}/`);
  const files = edits.flatMap(({ path, after }) =>
    path === launcher || path === "README.md" || path.endsWith(`/${GENERATED_LIST}`) ? { path, isDeleted: !after } : [],
  );
  if (files.length > 0) journal.append({ type: "delivered-files-edited", files });

  // A test of theirs has to be run. In a repository each round holds the delivered files, and an earlier one lacks these.
  const own = tests ? (await ownTests(tests)).map((path) => `${tests.folder}/${path}`) : [];
  const untested = edits
    .map(({ path }) => path)
    .filter((path) => own.includes(path) || (start.repository && (path === launcher || isInTests(path))))
    .filter((path) => !path.endsWith("/package-lock.json"));
  if (untested.length > 0) journal.append({ type: "edited-by-hand", files: untested });
}
