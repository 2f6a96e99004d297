import { existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Round, roundInWorkspace } from "../domain/state/ledger.ts";
import { Paused, UsageError } from "../domain/util/errors.ts";
import { someOf } from "../domain/util/text.ts";
import type { Journal } from "../journal/journal.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { type Checkpoints, NO_FILES } from "./checkpoints.ts";
import { isDelivered } from "./delivered-files.ts";
import { GENERATED_LIST } from "./generated-files.ts";
import { findLauncher } from "./launcher.ts";
import { markWorkspace } from "./ownership.ts";
import { isWithin, parentsOf } from "./paths.ts";
import { findUserData, userDataOf } from "./user-data.ts";

// The journal records when the run itself is writing to the workspace. Whatever changes at any other time is the
// user's: an edit, to be kept and tested, or data, to be hidden.

/** A busy run can go on writing a little after its last sign of life. */
const CRASH_MARGIN_MS = 2000;
/** Each is a mount, and the sandbox takes only so many. */
const MOST_DATA_PATHS = 500;
/** Opening a file in an editor is no edit. */
const EDITORS_OWN = /(^|\/)(\.[^/]+\.sw[a-p]|\.#[^/]+|#[^/]+#|[^/]+~)$|^\.(idea|vscode)\//;

/** A folder that the run and its user may both change. */
export interface SharedWorkspace {
  dir: string;
  journal: Journal;
  checkpoints: Checkpoints;
  sandbox: Sandbox;
}

/** Records the user's edits and data. `crashedAt` is when the run was last alive, if it died while it was writing. */
export async function noticeUserChanges(shared: SharedWorkspace, crashedAt?: number): Promise<void> {
  const { dir, journal, checkpoints, sandbox } = shared;
  const { history } = journal;
  if (history.start.target || (history.workspace.isBeingWritten && crashedAt === undefined)) return;
  const before = history.lastSeen?.checkpoint ?? NO_FILES;
  // After a crash the generator's own unrecorded work differs too, and only the time of a change tells them apart.
  const isUsers = (path: string, margin: number): boolean =>
    crashedAt === undefined || changedAt(dir, path) > crashedAt + margin;

  let now = await checkpoints.save();
  const known = userDataOf(history);
  const paths = findUserData({
    workspace: dir,
    known,
    all: await checkpoints.allFiles(),
    kept: await checkpoints.filesIn(now),
    edited: (now === before ? [] : await checkpoints.versions(before, now))
      .filter(({ path, after }) => after && isUsers(path, 0))
      .map(({ path, before }) => ({ path, isNew: !before })),
    since: (history.workspace.isBeingWritten ? crashedAt : history.workspace.writtenUntil) ?? 0,
    isConfined: sandbox.isConfining,
  });
  if (paths.join("\0") !== known.join("\0")) {
    const recorded = paths.map((name) => ({ name, bytes: [...Buffer.from(name)] }));
    journal.append({ type: "user-data-found", paths: recorded });
    now = await checkpoints.save();
  }

  const changed = now === before ? [] : await checkpoints.changes(before, now);
  const files = changed.filter((file) => isCode(dir, file) && isUsers(file, CRASH_MARGIN_MS));
  if (files.length > 0) journal.append({ type: "edited-by-hand", files, checkpoint: now });
  if (crashedAt !== undefined) journal.append({ type: "writing-stopped", checkpoint: now, time: Date.now() });
}

/** Records as edits whatever sets the workspace apart from the round that it is said to hold, whoever made them. */
export async function noticeUntested({ dir, journal, checkpoints }: SharedWorkspace): Promise<void> {
  const { ledger } = journal.history;
  const round = roundInWorkspace(ledger);
  const isData = isWithin(userDataOf(journal.history));
  const checkpoint = await checkpoints.save();
  // A delivery writes these too, and follows the launcher and the tests where the user has renamed them.
  const written = ["README.md", await findLauncher(dir)];
  const isWritten = (file: string): boolean =>
    written.includes(file) || parentsOf(file).some((folder) => existsSync(join(dir, folder, GENERATED_LIST)));
  const files = (await checkpoints.changes(round?.checkpoint ?? NO_FILES, checkpoint)).filter(
    (file) => isCode(dir, file) && !isData(file) && !isWritten(file) && !ledger.handEdits.includes(file),
  );
  if (files.length > 0) journal.append({ type: "edited-by-hand", files, checkpoint });
}

/** Does work that writes to the workspace, having first recorded what the user changed there. */
export async function whileWriting<Result>(shared: SharedWorkspace, work: () => Promise<Result>): Promise<Result> {
  const { journal, checkpoints, dir } = shared;
  await noticeUserChanges(shared);
  journal.append({ type: "writing-started" });
  const stop = async (): Promise<void> => {
    const time = Date.now() + 1;
    markWorkspace(dir, journal.history.start.id);
    journal.append({ type: "writing-stopped", checkpoint: await checkpoints.save(), time });
  };
  const result = await work().catch(async (error: unknown) => {
    await stop().catch(() => {});
    throw error;
  });
  await stop();
  return result;
}

/** Throws unless an agent that is let into the workspace can be kept from the user's data. */
export function requireDataHidden({ journal, sandbox, dir }: SharedWorkspace): void {
  const paths = userDataOf(journal.history);
  if (paths.length > 0 && !sandbox.isConfining) {
    throw new UsageError(
      `${dir} holds data of yours (${someOf(paths)}), and with no sandbox an agent could read or delete it. Move it out of that folder, and resume.`,
    );
  }
  if (paths.length > MOST_DATA_PATHS) {
    throw new Paused(
      `${paths.length} files of your data lie among the code in ${dir} (${someOf(paths)}), and at most ${MOST_DATA_PATHS} can be hidden from an agent. Move them to a folder of their own, and resume.`,
    );
  }
}

/** The files that the run leaves in place when it takes the workspace to another checkpoint by itself. */
export function staysInPlace({ dir, journal }: SharedWorkspace): (path: string) => boolean {
  const { ledger, start } = journal.history;
  const edits = new Set(ledger.handEdits);
  // In a repository the delivered tests are part of what each round builds.
  return (path) => edits.has(path) || EDITORS_OWN.test(path) || (!start.repository && isDelivered(dir, path));
}

/**
 * Puts a round back in the workspace, around the user's edits. Does nothing where they are to a file in which the
 * rounds differ, since one version or the other would have to go. `evenIfHeld` also clears away what a build that
 * was cut short has written over it.
 */
export async function putBack(
  shared: SharedWorkspace,
  round: Round | undefined,
  {
    untilResumed,
    unlessEdited,
    evenIfHeld,
  }: { untilResumed?: boolean; unlessEdited?: boolean; evenIfHeld?: boolean } = {},
): Promise<void> {
  const { journal, checkpoints } = shared;
  const { ledger } = journal.history;
  const [wanted, held] = [round?.checkpoint, roundInWorkspace(ledger)?.checkpoint ?? NO_FILES];
  if (!round || !wanted || journal.history.start.target) return;
  if (round === roundInWorkspace(ledger) && !evenIfHeld) return;
  await whileWriting(shared, async () => {
    const edits = ledger.handEdits;
    const differing = await checkpoints.changes(held, wanted);
    if (edits.length > 0 && (unlessEdited || differing.some((file) => edits.includes(file)))) return;
    const replaced = await checkpoints.restore(wanted, {
      keep: staysInPlace(shared),
      onSetAside: recordSetAside(journal),
    });
    journal.append(
      { type: "restored", round: round.number, replaced, untilResumed },
      ...(edits.length > 0 ? [{ type: "edited-by-hand", files: edits } as const] : []),
    );
  });
}

export function recordSetAside(journal: Pick<Journal, "append">): (checkpoint: string, files: string[]) => void {
  return (checkpoint, files) => journal.append({ type: "set-aside", checkpoint, files });
}

function isCode(workspace: string, file: string): boolean {
  return !isDelivered(workspace, file) && !EDITORS_OWN.test(file);
}

function changedAt(workspace: string, path: string): number {
  try {
    return lstatSync(join(workspace, path)).ctimeMs;
  } catch (error) {
    if (path === ".") throw error;
    return changedAt(workspace, dirname(path));
  }
}
