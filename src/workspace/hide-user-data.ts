import { createHash } from "node:crypto";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { History } from "../domain/state/history.ts";
import type { HiddenPath } from "../sandbox/access.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Checkpoints } from "./checkpoints.ts";
import { DELIVERED_DATA, remove } from "./files.ts";
import { parentsOf } from "./paths.ts";
import { dataFoldersIn, sidecarsOf, userDataOf } from "./user-data.ts";

const LOOK_EVERY_MS = 50;

interface Hiding {
  workspace: string;
  history: History;
  checkpoints: Checkpoints;
  /** Holds what processes are shown in place of the data. */
  folder: string;
}

/**
 * The same sandbox, in which no process that is given the workspace can read, change or move the user's data. The data
 * itself stays where it is, so the user's app can go on running and a crash leaves nothing to put back.
 */
export function hidingUserData(sandbox: Sandbox, hiding: Hiding): Sandbox {
  if (!sandbox.isConfining) return sandbox;
  const { workspace } = hiding;
  return {
    ...sandbox,
    async confine(access) {
      if (![...(access.writable ?? []), ...(access.readable ?? [])].includes(workspace)) return sandbox.confine(access);
      // Only what exists can be hidden, and the user may start the app at any time.
      if (!statsOf(join(workspace, DELIVERED_DATA))) mkdirSync(join(workspace, DELIVERED_DATA), { recursive: true });
      const found = presentData(hiding);
      const hidden = await Promise.all(found.filter(({ link }) => !link).map((each) => standInFor(hiding, each)));
      const start = await sandbox.confine({ ...access, hidden });
      return (...args) => {
        const confined = start(...args);
        // Data that the user replaces or adds meanwhile is hidden only from the next process.
        const watch = setInterval(() => isOutdated(hiding, found) && confined.stop(), LOOK_EVERY_MS);
        void confined.ended.then(() => {
          clearInterval(watch);
          for (const each of found) mendLink(workspace, each);
        });
        return confined;
      };
    },
  };
}

interface Found {
  path: string;
  identity: string;
  isFolder: boolean;
  link?: string;
}

const statsOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });
const isDirect = (path: string): boolean => existsSync(dirname(path)) && realpathSync(dirname(path)) === dirname(path);

function presentData({ workspace, history }: Hiding): Found[] {
  const known = userDataOf(history);
  const paths = new Set([DELIVERED_DATA, ...dataFoldersIn(workspace), ...known, ...known.flatMap(sidecarsOf)]);
  return [...paths].flatMap((path) => {
    const full = join(workspace, path);
    const stats = isDirect(full) && !parentsOf(path).some((folder) => paths.has(folder)) && statsOf(full);
    if (!stats) return [];
    const link = stats.isSymbolicLink() ? readlinkSync(full) : undefined;
    return { path, identity: `${path} ${stats.ino} ${stats.birthtimeMs}`, isFolder: stats.isDirectory(), link };
  });
}

function isOutdated(hiding: Hiding, hidden: Found[]): boolean {
  const identities = new Set(hidden.map(({ identity }) => identity));
  try {
    return presentData(hiding).some(({ identity, link }) => !link && !identities.has(identity));
  } catch {
    // Something was deleted in mid-look, and the next look will tell.
    return false;
  }
}

/** What the app came with at that path, or else nothing. It lasts, so that an install and a start see the same. */
async function standInFor({ workspace, checkpoints, folder }: Hiding, { path, isFolder }: Found): Promise<HiddenPath> {
  const standIn = join(folder, createHash("sha256").update(`${isFolder} ${path}`).digest("hex").slice(0, 16));
  if (!existsSync(standIn)) {
    const draft = `${standIn}-${crypto.randomUUID()}`;
    await checkpoints.extractUnderUserData(draft);
    const original = join(draft, path);
    const stats = isDirect(original) ? statsOf(original) : undefined;
    if (!existsSync(standIn)) {
      if (isFolder ? stats?.isDirectory() : stats?.isFile()) renameSync(original, standIn);
      else if (isFolder) mkdirSync(standIn);
      else writeFileSync(standIn, "");
    }
    await remove(draft);
  }
  const parents = parentsOf(path).map((parent) => join(workspace, parent));
  return { path: join(workspace, path), standIn, isFolder, parents };
}

/** A link cannot be hidden. What it leads to is out of reach, but an agent can delete the link itself. */
function mendLink(workspace: string, { path, link }: Found): void {
  const full = join(workspace, path);
  try {
    if (link && isDirect(full) && !statsOf(full)) symlinkSync(link, full);
  } catch {}
}
