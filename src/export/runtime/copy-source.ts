import { cp, lstat, readlink } from "node:fs/promises";
import { dirname, isAbsolute, relative, resolve } from "node:path";
import { isDependencyFolder } from "../../workspace/files.ts";

/** Copies an app's source. A link that leads out of it is left behind, as a test could write through it. */
export function copySource(root: string, to: string, leftOut: string[]): Promise<void> {
  async function isWanted(path: string): Promise<boolean> {
    if (leftOut.includes(path) || isDependencyFolder(path)) return false;
    const stats = await lstat(path);
    if (!stats.isSymbolicLink()) return stats.isFile() || stats.isDirectory();
    const link = await readlink(path);
    return !isAbsolute(link) && !/^\.\.(\/|$)/.test(relative(root, resolve(dirname(path), link)));
  }
  return cp(root, to, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true, filter: isWanted });
}
