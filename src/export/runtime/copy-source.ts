import { execFile } from "node:child_process";
import { cp, lstat, mkdtemp, readlink, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { promisify } from "node:util";
import { isDependencyFolder } from "../../workspace/files.ts";

/**
 * Copies an app's source. As in QA, what git ignores is left behind, since a `.env` could lead a test to real data. So
 * is a link that leads out of the app, as a test could write through it.
 */
export async function copySource(root: string, to: string, leftOut: string[]): Promise<void> {
  const unwanted = new Set([...leftOut, ...(await ignoredIn(root)).map((path) => resolve(root, path))]);
  async function isWanted(path: string): Promise<boolean> {
    if (unwanted.has(path) || isDependencyFolder(path)) return false;
    const stats = await lstat(path);
    if (!stats.isSymbolicLink()) return stats.isFile() || stats.isDirectory();
    const link = await readlink(path);
    return !isAbsolute(link) && !/^\.\.(\/|$)/.test(relative(root, resolve(dirname(path), link)));
  }
  await cp(root, to, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true, filter: isWanted });
}

async function ignoredIn(root: string): Promise<string[]> {
  const git = (...args: string[]): Promise<string[]> =>
    promisify(execFile)("git", args, { cwd: root, maxBuffer: 256_000_000 }).then(
      ({ stdout }) => stdout.split("\0").filter(Boolean),
      () => [],
    );
  const ignored = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  if ((await git("ls-files", "-z")).length > 0) return git(...ignored);
  // No repository tracks the app, and git needs one to read its .gitignore files.
  const empty = await mkdtemp(join(tmpdir(), "e2e-git-"));
  await git("init", "--quiet", "--bare", empty);
  return git("--git-dir", empty, "--work-tree", root, ...ignored).finally(() => rm(empty, { recursive: true }));
}
