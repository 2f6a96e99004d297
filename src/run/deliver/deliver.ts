import { existsSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { join } from "node:path";
import { readManifest } from "../../app/services.ts";
import { AppFailure } from "../../domain/util/errors.ts";
import { gitSettingsFolder, homesFolder, scratchFolder } from "../../journal/run-folder.ts";
import { inAppGit } from "../../workspace/app-git.ts";
import { DELIVERED_DATA } from "../../workspace/files.ts";
import { resetGitSettings } from "../../workspace/git-settings.ts";
import { findLauncher } from "../../workspace/launcher.ts";
import { maskHistory } from "../../workspace/masked-history.ts";
import type { SharedWorkspace } from "../../workspace/user-changes.ts";
import { noticeUserChanges } from "../../workspace/user-changes.ts";
import { deliverBranch, type UserGit } from "../../workspace/user-repository.ts";
import { addOwnFiles } from "./own-files.ts";
import { commitMessage } from "./repository.ts";

// Only what the harness wrote, and tracked files: an untracked one may hold a secret that the app logged.
const COMMIT = `git add -u; for own in README.md start*.mjs e2e*; do git add "$own"; done
git -c core.hooksPath=/dev/null commit -q --no-gpg-sign -m "Deliver the app with its launcher and checks"`;

// A round that was put back may hold files that a later one deleted, and so git no longer tracks.
const TRACK_AGAIN = `git ls-files -z --others --exclude-standard | GIT_LITERAL_PATHSPECS=1 xargs -0 -n 1 \\
sh -c '[ -z "$(git log -1 --format=%h -- "$0")" ] || git add -- "$0"'`;

export interface Delivery extends SharedWorkspace {
  runDir: string;
  userGit: UserGit;
}

/**
 * Leaves the workspace ready to start and test without Whetstone, and records what it then holds. With `asItIs`, no
 * file is rewritten.
 */
export async function deliver(
  delivery: Delivery,
  { isOver, asItIs }: { isOver: boolean; asItIs?: boolean },
): Promise<void> {
  const { dir, journal, sandbox, checkpoints, runDir } = delivery;
  const { repository, id } = journal.history.start;
  const wasLeft = journal.history.lastSeen?.wasLeft;
  await noticeUserChanges(delivery);
  journal.append({ type: "writing-started" });
  const manifest = await readManifest(dir).catch((error: unknown) => {
    if (!(error instanceof AppFailure)) throw error;
  });
  // In a repository, a pause would otherwise put the harness's files into the baseline or under review.
  if (manifest && (isOver || !repository) && !(asItIs && (await findLauncher(dir))))
    await addOwnFiles(delivery, manifest, scratchFolder(runDir), asItIs);
  const isTested = journal.history.ledger.handEdits.length === 0;
  // No agent has been at the repository since a run last let go of it.
  const saved = gitSettingsFolder(runDir);
  const commit = journal.history.ledger.restored === undefined ? COMMIT : `${TRACK_AGAIN}\n${COMMIT}`;
  const script = [!wasLeft && resetGitSettings(saved), isOver && manifest && isTested && commit]
    .filter(Boolean)
    .join("\n");
  if (existsSync(join(dir, ".git"))) {
    await inAppGit(sandbox, dir, join(homesFolder(runDir), "generator"), script, existsSync(saved) ? [saved] : []);
    // A change to a repository is delivered from its checkpoint, which is masked already.
    if (!repository) await maskHistory(sandbox, dir, scratchFolder(runDir), journal.mask.forCode());
  }
  // The sandbox needs this folder in order to hide it. One that holds anything stays.
  await rmdir(join(dir, DELIVERED_DATA)).catch(() => {});
  const checkpoint = await checkpoints.save();
  journal.append({ type: "left", checkpoint });
  if (!repository || !isOver) return;
  const change = {
    repository,
    checkpoints,
    checkpoint,
    branch: `whetstone/${id}`,
    message: journal.mask.text(commitMessage(journal.history)),
  };
  const delivered = await deliverBranch(delivery.userGit, { ...change, scratch: scratchFolder(runDir) });
  if (delivered) journal.append({ type: "branched", ...delivered });
}
