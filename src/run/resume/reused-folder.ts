import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { type History, workspaceOf } from "../../domain/state/history.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { checkpointsFolder } from "../../journal/run-folder.ts";
import { Checkpoints } from "../../workspace/checkpoints.ts";
import { runThatBuilt } from "../../workspace/ownership.ts";
import { parentsOf } from "../../workspace/paths.ts";
import { holdsFiles } from "../input/workspace-folder.ts";
import { type Invocation, placesOf, runFolders } from "../store/store.ts";

/** Throws a `UsageError` if the run's folder now holds something other than the run's app. It writes nothing there. */
export async function requireOwnFolder(
  invocation: Invocation,
  git: string,
  runDir: string,
  history: History,
): Promise<void> {
  const workspace = workspaceOf(history);
  if (history.start.target || history.start.repository || !holdsFiles(workspace)) return;
  const checkpoints = await Checkpoints.open(git, checkpointsFolder(runDir), workspace);
  const what = await otherContents(invocation, history, checkpoints);
  if (!what) return;
  throw new UsageError(
    `${workspace} now holds ${what}, so nothing was changed. Move that away and try again: this run's app then comes back from its checkpoints.`,
  );
}

async function otherContents(
  invocation: Invocation,
  history: History,
  checkpoints: Checkpoints,
): Promise<string | undefined> {
  const { id, dir } = history.start;
  const files = await checkpoints.allFiles();
  for (const folder of ["", ...new Set(files.flatMap(parentsOf))]) {
    const run = runThatBuilt(join(dir, folder));
    if (run && run !== id) return `the app of another run (${run}${folder && `, in ${folder}/`})`;
  }

  const last = history.lastSeen?.checkpoint;
  const own = last ? await checkpoints.filesIn(last) : [];
  const present = new Set(files);
  const remaining = own.filter((file) => present.has(file));
  const unrelated = "files that are not this run's app";
  if (runThatBuilt(dir)) return own.length > 0 && files.length > 0 && remaining.length === 0 ? unrelated : undefined;

  // With no mark, the app's .git was deleted or the run is from an earlier release.
  for (const runDir of runFolders(invocation).filter((each) => basename(each) > id)) {
    const later = await placesOf(runDir);
    if (later?.dir === dir && !later.repository && !later.target) return `the app of another run (${basename(runDir)})`;
  }
  const hasRepository = existsSync(join(dir, ".git"));
  // A run can be killed between making its repository and marking it.
  const mayHaveMadeIt = history.sessions.has("generator") || (history.workspace.isBeingWritten && files.length === 0);
  if (!last || own.length === 0) return hasRepository && !mayHaveMadeIt ? unrelated : undefined;
  const isFromEarlierRelease = history.workspace.isBeingWritten === undefined;
  if (files.length === 0 || (isFromEarlierRelease && hasRepository && remaining.length === own.length))
    return undefined;
  return (await checkpoints.unchangedSince(last)).length * 2 >= own.length ? undefined : unrelated;
}
