import { existsSync, lstatSync, readdirSync } from "node:fs";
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
  utimes,
} from "node:fs/promises";
import { basename, join } from "node:path";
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
  const attempt = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  // Go, for one, leaves folders that their owner cannot write.
  await attempt().catch(() => unlock(path).then(attempt));
}

async function unlock(path: string): Promise<void> {
  if (!(await lstat(path).catch(() => undefined))?.isDirectory()) return;
  await chmod(path, 0o700);
  for (const name of await readdir(path)) await unlock(join(path, name));
}

/**
 * Makes `to` a copy of `from`, touching only what differs and following no link. Dependency folders are large and
 * hold no data, so their files are hard-linked the first time and left alone after that.
 */
export async function mirror(from: string, to: string, linkFiles = false): Promise<void> {
  await mkdir(to, { recursive: true });
  const [wanted, present] = await Promise.all([readdir(from), readdir(to)]);
  const extra = present.filter((name) => !wanted.includes(name) && !DEPENDENCY_FOLDERS.has(name));
  await Promise.all([
    ...extra.map((name) => remove(join(to, name))),
    ...wanted.map((name) => mirrorEntry(join(from, name), join(to, name), linkFiles)),
  ]);
}

async function mirrorEntry(from: string, to: string, linkFiles: boolean): Promise<void> {
  const [source, target] = await Promise.all([lstat(from), linkFiles ? undefined : lstat(to).catch(() => undefined)]);
  if (source.isDirectory()) {
    const isDependency = linkFiles || isDependencyFolder(from);
    if (target?.isDirectory() && isDependency) return;
    if (target && !target.isDirectory()) await remove(to);
    return mirror(from, to, isDependency);
  }
  const isSame = target?.isFile() && target.size === source.size && Math.abs(target.mtimeMs - source.mtimeMs) < 1;
  if (isSame) return;
  if (target) await remove(to);
  if (source.isSymbolicLink()) return symlink(await readlink(from), to);
  if (!source.isFile()) return;
  if (linkFiles) return link(from, to);
  await copyFile(from, to);
  await utimes(to, source.atimeMs / 1000, source.mtimeMs / 1000);
}
