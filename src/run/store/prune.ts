import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import type { Repository } from "../../domain/qa/repository.ts";
import { workSetAside } from "../../domain/state/workspace.ts";
import { messageOf, UsageError } from "../../domain/util/errors.ts";
import { takeLock } from "../../journal/lock.ts";
import { checkpointsFolder } from "../../journal/run-folder.ts";
import { isInside } from "../../sandbox/mounts.ts";
import { Checkpoints } from "../../workspace/checkpoints.ts";
import { DELIVERED_DATA, remove } from "../../workspace/files.ts";
import { git as userGit } from "../../workspace/user-repository.ts";
import { holdsFiles } from "../input/workspace-folder.ts";
import { requireGit } from "../preflight/git.ts";
import { requireOwnFolder } from "../resume/reused-folder.ts";
import { lockFolder } from "./folder-lock.ts";
import { type RunState, readRun } from "./state.ts";
import { type Invocation, storeFolder } from "./store.ts";

/** A run's record with its copy of a repository, or a copy whose record is gone. */
export interface Prunable {
  id: string;
  state?: RunState;
  /** What deleting it would lose. With this it goes only where the user asks for it. */
  loss?: string;
}

const copiesFolder = (invocation: Invocation): string => join(realpathSync(storeFolder(invocation)), "workspaces");

const unknown = (error: unknown): string => `what it holds could not be checked (${messageOf(error)})`;

/** All in the store that no process is using. */
export async function findPrunable(invocation: Invocation, runs: RunState[]): Promise<Prunable[]> {
  if (!existsSync(storeFolder(invocation))) return [];
  const copies = copiesFolder(invocation);
  const found: Prunable[] = [];
  for (const state of runs.filter(({ summary }) => summary.outcome !== "running")) {
    const id = basename(state.runDir);
    const tenant = runs.find(({ summary }) => isInside(join(copies, id), summary.dir));
    const loss = tenant
      ? `run ${tenant.summary.run} delivers into its copy`
      : await lossOf(invocation, state).catch(unknown);
    found.push({ id, state, loss });
  }
  const strays = (existsSync(copies) ? readdirSync(copies) : []).filter(
    (name) => !name.startsWith(".") && !runsIn(invocation).some((id) => name.startsWith(id)),
  );
  const loss = "its run is gone, so nothing tells whether you changed it";
  return [...found, ...strays.map((id) => ({ id, loss }))];
}

function runsIn(invocation: Invocation): string[] {
  const runs = join(storeFolder(invocation), "runs");
  return existsSync(runs) ? readdirSync(runs) : [];
}

async function lossOf(invocation: Invocation, state: RunState): Promise<string | undefined> {
  const { runDir, history, summary } = state;
  const { target, repository, demo, dir } = history.start;
  if (summary.outcome === "paused" || summary.outcome === "failed") return "it can be resumed";
  if (workSetAside(history.workspace).length > 0) return "it holds work that was set aside";
  if (history.marks.size > 0) return "it holds your marks, which calibrate learns from";
  if (target) return history.ledger.checks.size > 0 ? "it holds the only copy of its checks" : undefined;
  if (demo !== undefined) return undefined;
  const git = await requireGit(invocation);
  if (repository) return lossOfChange(invocation, git, state, repository);
  const isReused = await requireOwnFolder(invocation, git, runDir, history).catch((error: unknown) => {
    if (error instanceof UsageError) return true;
    throw error;
  });
  return isReused || !holdsFiles(dir) ? `its app is no longer in ${dir}, so this may be the only copy` : undefined;
}

async function lossOfChange(
  { env }: Invocation,
  git: string,
  { runDir, history }: RunState,
  { root, workspace, base }: Repository,
): Promise<string | undefined> {
  const hasChange = history.lastSeen?.checkpoint !== base;
  // The commit names its run, so it is found after a merge, a rebase or a cherry-pick too.
  const search = [
    "log",
    "--all",
    "--no-show-signature",
    "--format=%h",
    "-1",
    "-F",
    `--grep=Whetstone-Run: ${history.start.id}`,
  ];
  if (hasChange && !(await userGit({ program: git, env }, root, search).catch(() => "")))
    return `no branch of ${root} has its change, so this may be the only copy`;
  if (!existsSync(workspace)) return undefined;
  if (history.workspace.userData.length > 0 || holdsFiles(join(workspace, DELIVERED_DATA)))
    return `its copy, ${workspace}, holds data of yours`;
  const files = await (await Checkpoints.open(git, checkpointsFolder(runDir), workspace)).allFiles();
  const isEdited = files.some((file) => lstatSync(join(workspace, file)).ctimeMs > history.lastWorkAt);
  return isEdited ? `its copy, ${workspace}, was changed after the run` : undefined;
}

/** Deletes it, unless it has been in use since it was found. The folder that an app was delivered to is never touched. */
export async function prune(invocation: Invocation, { id, state }: Prunable): Promise<boolean> {
  const copy = join(copiesFolder(invocation), id);
  const unlockRun = state && (await takeLock(state.runDir));
  const unlockCopy = lockFolder(copy);
  try {
    if (!unlockCopy) return false;
    if (state && (!unlockRun || readRun(state.runDir).history.lastWorkAt !== state.history.lastWorkAt)) return false;
    // Moved aside first, so that an interrupted delete leaves no half of a run in the list.
    const bin = join(storeFolder(invocation), "deleted");
    mkdirSync(bin, { recursive: true });
    if (existsSync(copy)) renameSync(copy, join(bin, `${id}-copy`));
    if (state) renameSync(state.runDir, join(bin, id));
    await remove(bin);
    return true;
  } finally {
    unlockCopy?.();
    unlockRun?.();
  }
}
