import { type Dirent, existsSync, mkdirSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { History } from "../../domain/state/history.ts";
import { messageOf, UsageError } from "../../domain/util/errors.ts";
import { isInside } from "../../sandbox/mounts.ts";
import { DELIVERED_DATA } from "../../workspace/files.ts";
import { type FolderLock, lockFolder, requireFolderLock } from "../store/folder-lock.ts";
import { type Invocation, storeFolder } from "../store/store.ts";

const MOST_NAMES_TRIED = 100;
const FILLER = new Set("a an the for of to with and that my me i build make create want".split(" "));
const CHINESE_FILLER = /^(请|請|帮我|幫我|给我|給我|我想要?|我要|我需要|做|制作|创建|开发|搭建|写|设计)*一[个個款]/;

export function holdsFiles(dir: string): boolean {
  const isNothing = (entry: Dirent): boolean =>
    entry.name === ".DS_Store" ||
    (entry.name === DELIVERED_DATA && entry.isDirectory() && !holdsFiles(join(dir, entry.name)));
  return existsSync(dir) && !readdirSync(dir, { withFileTypes: true }).every(isNothing);
}

/** The folder given, or else a new one named for the brief. */
export function chooseWorkspace(invocation: Invocation, brief: string, given?: string, from = 1): string {
  const dir = realPathOfNew(
    given === undefined ? freeName(invocation.cwd, brief, from) : resolve(invocation.cwd, given),
  );
  if (existsSync(dir) && !statSync(dir).isDirectory())
    throw new UsageError(`${dir} is a file. Give --dir a new folder.`);
  const store = realPathOfNew(storeFolder(invocation));
  if (isInside(dir, store) || isInside(join(store, "runs"), dir)) {
    throw new UsageError(
      `The app's folder and the run store (${store}) must lie apart. Change --dir or WHETSTONE_HOME.`,
    );
  }
  return dir;
}

/**
 * Chooses the folder and keeps other runs out of it. One that holds files is only read, so other changes to it may go
 * on at the same time.
 */
export function claimWorkspace(
  invocation: Invocation,
  brief: string,
  given?: string,
): { dir: string; isNew: boolean; unlock: FolderLock } {
  // A build that is just starting holds its folder's name before it makes the folder.
  for (let from = 1; ; from++) {
    const dir = chooseWorkspace(invocation, brief, given, from);
    const isNew = !holdsFiles(dir);
    const lock = given === undefined && from < MOST_NAMES_TRIED ? lockFolder : requireFolderLock;
    const unlock = lock(dir, { shared: !isNew });
    if (unlock && isNew === !holdsFiles(dir)) return { dir, isNew, unlock };
    unlock?.();
  }
}

/** Keeps other runs out of the folder of a run that goes on. */
export function reclaimWorkspace({ dir, target, repository }: History["start"]): FolderLock | undefined {
  return target ? undefined : requireFolderLock(realPathOfNew(dir), { shared: repository !== undefined });
}

export function createWorkspace(dir: string): void {
  try {
    mkdirSync(dir, { recursive: true });
  } catch (error) {
    throw new UsageError(`${dir} cannot be created: ${messageOf(error)}. Give --dir a folder you can write.`);
  }
}

function freeName(cwd: string, brief: string, from: number): string {
  const words =
    brief
      .slice(0, 200)
      .toLowerCase()
      .replace(CHINESE_FILLER, "")
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const telling = words.filter((word) => !FILLER.has(word));
  // Where words have no spaces between them, each of these is a whole clause.
  const isUnspaced = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(telling[0] ?? "");
  const stem = [...telling.slice(0, isUnspaced ? 1 : 4).join("-")].slice(0, isUnspaced ? 16 : 40).join("") || "app";
  for (let count = from; ; count++) {
    const dir = join(cwd, count > 1 ? `${stem}-${count}` : stem);
    if (!existsSync(dir)) return dir;
  }
}

/** Follows links, also one whose target is yet to be made. */
function realPathOfNew(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  const place = join(realPathOfNew(dirname(path)), basename(path));
  try {
    statSync(place, { throwIfNoEntry: false });
    return realPathOfNew(resolve(dirname(place), readlinkSync(place)));
  } catch {
    // It is no link, or one that leads in a circle.
    return place;
  }
}
