import { existsSync } from "node:fs";
import { cp, lstat, readdir, readlink, rm, rmdir } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";

const EXACTLY = { recursive: true, preserveTimestamps: true, verbatimSymlinks: true };

const isDependencies = (path: string): boolean =>
  ["node_modules", ".venv", "__pycache__"].includes(basename(path)) || existsSync(join(path, "pyvenv.cfg"));

/** Copies an app's source. A link that leads out of it is left behind, as a test could write through it. */
export function copySource(root: string, to: string, leftOut: string[]): Promise<void> {
  async function isWanted(path: string): Promise<boolean> {
    if (leftOut.includes(path) || isDependencies(path)) return false;
    const stats = await lstat(path);
    if (!stats.isSymbolicLink()) return stats.isFile() || stats.isDirectory();
    const link = await readlink(path);
    return !isAbsolute(link) && !/^\.\.(\/|$)/.test(relative(root, resolve(dirname(path), link)));
  }
  return cp(root, to, { ...EXACTLY, filter: isWanted });
}

/** Makes `to` hold what `from` holds. Installed dependencies are large and hold no data, so they stay where they are. */
export async function copyOver(from: string, to: string): Promise<void> {
  if (existsSync(to)) await empty(to);
  await cp(from, to, { ...EXACTLY, filter: (path) => !isDependencies(path) });
}

async function empty(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (isDependencies(path)) continue;
    if (!entry.isDirectory()) await rm(path);
    else await empty(path);
    if (entry.isDirectory() && (await readdir(path)).length === 0) await rmdir(path);
  }
}
