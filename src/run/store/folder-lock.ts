import { createHash } from "node:crypto";
import { accessSync, closeSync, constants, fstatSync, lstatSync, mkdirSync, openSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { tryLock } from "fs-native-extensions";
import { UsageError } from "../../domain/util/errors.ts";

// A folder is locked through a file named for its real path, and each folder above it is locked as shared, so two runs
// collide if either's folder holds the other's. The kernel drops the locks when their process dies.

/** Lets the folder go. Calling it again does nothing. */
export type FolderLock = () => void;

/** Nothing if a run is at work in this folder, or in one above or below it. */
export function lockFolder(realPath: string, { shared = false } = {}): FolderLock | undefined {
  const locks = locksFolder();
  const held: { file: string; descriptor: number }[] = [];
  const unlock = (): void => {
    for (const { file, descriptor } of held.splice(0)) {
      if (file === own && !shared) rmSync(file, { force: true });
      closeSync(descriptor);
    }
  };
  const fileOf = (folder: string): string => join(locks, createHash("sha256").update(folder).digest("hex"));
  const own = fileOf(realPath);
  for (const file of withParents(realPath).map(fileOf)) {
    const descriptor = lockFile(file, shared || file !== own);
    if (descriptor === undefined) return void unlock();
    held.push({ file, descriptor });
  }
  return unlock;
}

export function requireFolderLock(realPath: string, options?: { shared?: boolean }): FolderLock {
  const unlock = lockFolder(realPath, options);
  if (unlock) return unlock;
  throw new UsageError(
    `Another run is at work in ${realPath}, or in a folder above or below it. Wait for it to end, stop it (see \`whetstone list\`), or build in another folder.`,
  );
}

function lockFile(file: string, shared: boolean): number | undefined {
  for (;;) {
    const descriptor = openSync(file, "a+");
    const isLocked = tryLock(descriptor, { shared });
    // Its last holder may have deleted it in between.
    if (isLocked && fstatSync(descriptor).ino === statSync(file, { throwIfNoEntry: false })?.ino) return descriptor;
    closeSync(descriptor);
    if (!isLocked) return undefined;
  }
}

function withParents(path: string): string[] {
  return dirname(path) === path ? [path] : [...withParents(dirname(path)), path];
}

/** The same for all of a user's runs, whatever their HOME, TMPDIR and WHETSTONE_HOME. */
function locksFolder(): string {
  const uid = process.getuid?.();
  const folder = join(isWritable("/tmp") ? "/tmp" : tmpdir(), `whetstone-locks-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (stats.isDirectory() && stats.uid === uid) return folder;
  throw new UsageError(`${folder} is where Whetstone keeps its locks, but it is not a folder of yours. Remove it.`);
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
