import { existsSync, lstatSync, readdirSync, realpathSync, type Stats } from "node:fs";
import {
  chmod,
  copyFile,
  link,
  lstat,
  mkdir,
  readdir,
  readFile,
  readlink,
  realpath,
  rm,
  symlink,
  unlink,
  utimes,
} from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { isInside } from "../sandbox/mounts.ts";

/** Where the delivered app keeps its user's data. No checkpoint holds it and no restore touches it. */
export const DELIVERED_DATA = ".data";

const DEPENDENCY_FOLDERS = new Set([
  "node_modules",
  ".venv",
  "__pycache__",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
]);
const VISITS_AT_ONCE = 256;
const LARGEST_TEXT_BYTES = 1_000_000;

export function isDependencyFolder(path: string): boolean {
  return DEPENDENCY_FOLDERS.has(basename(path)) || existsSync(join(path, "pyvenv.cfg"));
}

/** Every file and link, by its path in `folder`. Node's own recursive listing follows links, which may lead anywhere. */
export function filesUnder(folder: string, inside = ""): string[] {
  return readdirSync(join(folder, inside), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesUnder(folder, join(inside, entry.name)) : join(inside, entry.name),
  );
}

/** A link is `other`, wherever it leads. */
export function kindOf(path: string): "none" | "file" | "folder" | "other" {
  try {
    const stats = lstatSync(path);
    return stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other";
  } catch {
    return "none";
  }
}

/** Whether it is a file or a link, and no link leads to the folder that holds it. */
export function isPlain(path: string): boolean {
  try {
    const stats = lstatSync(path);
    return (stats.isFile() || stats.isSymbolicLink()) && realpathSync.native(dirname(path)) === dirname(path);
  } catch {
    return false;
  }
}

/** Reads a file that an agent could have written. A link that leads out of `root` counts as no file. */
export async function readInside(
  root: string,
  name: string,
  largest = LARGEST_TEXT_BYTES,
): Promise<string | undefined> {
  const path = await realpath(join(root, name)).catch(() => undefined);
  if (!path || !isInside(await realpath(root), path)) return undefined;
  const stats = await lstat(path);
  return stats.isFile() && stats.size <= largest ? readFile(path, "utf8") : undefined;
}

export async function remove(path: string): Promise<void> {
  // Node's own removal begins on every file of a tree at once, so it is left only the folders.
  if (kindOf(path) === "folder") await visitAll([{ path, isFolder: true }], unlinkFiles);
  const attempt = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  // Go, for one, leaves folders that their owner cannot write.
  await attempt().catch(() => unlock(path).then(attempt));
}

type Entry = { path: string; isFolder: boolean };

/** What it cannot delete is left for the removal that follows, which reports it. */
async function unlinkFiles({ path, isFolder }: Entry): Promise<Entry[]> {
  if (!isFolder)
    return unlink(path).then(
      () => [],
      () => [],
    );
  const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
  return entries.map((entry) => ({ path: join(path, entry.name), isFolder: entry.isDirectory() }));
}

async function unlock(path: string): Promise<void> {
  if (!(await lstat(path).catch(() => undefined))?.isDirectory()) return;
  await chmod(path, 0o700);
  for (const name of await readdir(path)) await unlock(join(path, name));
}

/** Visits an item and all that its visits lead to, a few at a time, so that a large tree takes little memory. */
export async function visitAll<Item>(first: Item[], visit: (item: Item) => Promise<Item[]>): Promise<void> {
  for (const waiting = [...first]; waiting.length > 0; ) {
    for (const found of await Promise.all(waiting.splice(-VISITS_AT_ONCE).map(visit)))
      for (const item of found) waiting.push(item);
  }
}

interface Pair {
  from: string;
  to: string;
  linkFiles: boolean;
}

/**
 * Makes `to` a copy of `from`, touching only what differs and following no link. Dependency folders are large and
 * hold no data, so their files are hard-linked the first time and left alone after that.
 */
export async function mirror(from: string, to: string): Promise<void> {
  await visitAll(await mirrorFolder({ from, to, linkFiles: false }), mirrorEntry);
}

/** Removes what does not belong in the copy, and returns the entries that do. */
async function mirrorFolder({ from, to, linkFiles }: Pair): Promise<Pair[]> {
  await mkdir(to, { recursive: true });
  const [wanted, present] = await Promise.all([readdir(from), readdir(to)]);
  const belongs = new Set([...wanted, ...DEPENDENCY_FOLDERS]);
  for (const name of present) if (!belongs.has(name)) await remove(join(to, name));
  return wanted.map((name) => ({ from: join(from, name), to: join(to, name), linkFiles }));
}

async function mirrorEntry(pair: Pair): Promise<Pair[]> {
  const { from, to, linkFiles } = pair;
  const [source, target] = await Promise.all([lstat(from), linkFiles ? undefined : lstat(to).catch(() => undefined)]);
  if (!source.isDirectory()) return mirrorFile(pair, source, target).then(() => []);
  const isDependency = linkFiles || isDependencyFolder(from);
  if (target?.isDirectory() && isDependency) return [];
  if (target && !target.isDirectory()) await remove(to);
  return mirrorFolder({ from, to, linkFiles: isDependency });
}

async function mirrorFile({ from, to, linkFiles }: Pair, source: Stats, target: Stats | undefined): Promise<void> {
  const isSame = target?.isFile() && target.size === source.size && Math.abs(target.mtimeMs - source.mtimeMs) < 1;
  if (isSame) return;
  if (target) await remove(to);
  if (source.isSymbolicLink()) return symlink(await readlink(from), to);
  if (!source.isFile()) return;
  if (linkFiles) return link(from, to);
  await copyFile(from, to);
  await utimes(to, source.atimeMs / 1000, source.mtimeMs / 1000);
}
