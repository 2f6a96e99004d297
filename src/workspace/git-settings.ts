import { existsSync, lstatSync, readdirSync } from "node:fs";
import { cp, mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { quote } from "shell-quote";
import { kindOf, remove } from "./files.ts";
import { RUN_MARK } from "./ownership.ts";

// The user's own git would run whatever hooks and settings the generator left in the app's .git, outside any sandbox.
// So the user's are saved where no agent can write, and they alone are in .git when the run lets go of it.

/** The parts of .git that hold history or state. Any other may tell git to run something. */
const HISTORY = [
  ...["HEAD", "ORIG_HEAD", "FETCH_HEAD", "MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "COMMIT_EDITMSG"],
  ...["objects", "refs", "packed-refs", "reftable", "logs", "index", "shallow", "lfs", "worktrees", "set-aside"],
  RUN_MARK,
];
const isHistory = (name: string): boolean => HISTORY.includes(name) || name.startsWith("sharedindex.");
/** Settings that name no program and no other file of settings. */
const INERT = /^(remote\..+\.(url|fetch)|branch\..+\.(remote|merge|rebase)|user\.(name|email)|pull\.(rebase|ff))$/;

const isFolder = (path: string): boolean => kindOf(path) === "folder";
const isFile = (path: string): boolean => kindOf(path) === "file";

/** Call this only when no agent has been at the workspace since its settings were last reset. */
export async function saveGitSettings(workspace: string, saved: string): Promise<void> {
  const gitDir = join(workspace, ".git");
  if (!isFolder(gitDir)) return;
  const fresh = `${saved}.new`;
  await remove(fresh);
  await mkdir(fresh);
  for (const name of readdirSync(gitDir).filter((each) => !isHistory(each)))
    await cp(join(gitDir, name), join(fresh, name), { recursive: true, verbatimSymlinks: true, filter: isCopyable });
  await remove(saved);
  await rename(fresh, saved);
}

/** Git's file monitor keeps a socket in .git. */
const isCopyable = (path: string): boolean => !lstatSync(path).isSocket() && !lstatSync(path).isFIFO();

/**
 * After a crash .git may hold the generator's settings beside the user's. This adds to the saved ones the hooks that
 * were written after `time`, when no agent ran, and from a config written since then what can run nothing.
 */
export async function saveGitSettingsSince(git: string, workspace: string, saved: string, time: number): Promise<void> {
  const gitDir = join(workspace, ".git");
  if (!isFolder(gitDir)) return;
  // A program can set a file's mtime, but not its ctime.
  const isNew = (name: string): boolean => isFile(join(gitDir, name)) && lstatSync(join(gitDir, name)).ctimeMs > time;
  await mkdir(saved, { recursive: true });
  for (const folder of ["hooks", "info"].filter((each) => isFolder(join(gitDir, each)))) {
    const names = readdirSync(join(gitDir, folder)).map((name) => join(folder, name));
    for (const name of names.filter(isNew)) await cp(join(gitDir, name), join(saved, name));
  }
  if (!isNew("config")) return;
  const config = join(saved, "config");
  const known = (await entriesOf(git, config)).map(([name, value]) => `${name}\n${withoutLogin(value)}`);
  const added = (await entriesOf(git, join(gitDir, "config"))).filter(
    ([name, value]) => INERT.test(name) && !value.includes("::") && !known.includes(`${name}\n${withoutLogin(value)}`),
  );
  for (const [name, value] of added)
    await gitConfig(git, config, [name.endsWith(".fetch") ? "--add" : "--replace-all", "--", name, value]);
}

/** Takes passwords and tokens out of the config that the generator can read. The saved one keeps them. */
export async function hideGitCredentials(workspace: string): Promise<void> {
  const config = join(workspace, ".git/config");
  if (!isFolder(join(workspace, ".git")) || !isFile(config)) return;
  const text = await readFile(config, "latin1");
  const hidden = withoutLogin(text).replace(/^\s*(extraheader|helper|\w*(pass|token|secret)\w*)\s*=.*$/gim, "");
  if (hidden !== text) await writeFile(config, hidden, "latin1");
}

const withoutLogin = (text: string): string => text.replace(/(https?:\/\/)[^\s/]+@/gi, "$1");

/** A script for the sandbox. It moves the present settings to `.git/set-aside/`, and puts the saved ones there. */
export function resetGitSettings(saved: string): string {
  return `for folder in .git .git/set-aside; do
  [ -d $folder ] && [ ! -L $folder ] || rm -f $folder
  mkdir -p $folder; chmod u+rwx $folder
done
aside=$(mktemp -d .git/set-aside/$(date +%s)-XXXX)
for part in .git/* .git/.[!.]*; do
  case "\${part#.git/}" in ${HISTORY.join("|")}|sharedindex.*) continue;; esac
  [ -L "$part" ] || chmod u+w "$part" 2>/dev/null
  mv "$part" "$aside" 2>/dev/null || rm -rf "$part"
done
${existsSync(saved) ? `cp -RP ${quote([saved])}/. .git/` : ""}
git init -q -b main --template=`;
}

async function entriesOf(git: string, file: string): Promise<[string, string][]> {
  const listing = existsSync(file) ? await gitConfig(git, file, ["--no-includes", "--list", "-z"]) : "";
  return [...listing.matchAll(/([^\0\n]+)\n([^\0]*)\0/g)].map(([, name = "", value = ""]) => [name, value]);
}

/** Reads or writes one file of settings, outside any repository, so that none of them takes effect. */
async function gitConfig(git: string, file: string, args: string[]): Promise<string> {
  const env = { GIT_DIR: "/dev/null", GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const options = { cwd: "/", env, extendEnv: false, reject: false };
  return (await execa(git, ["config", "--file", file, ...args], options)).stdout;
}
