import { existsSync } from "node:fs";
import { mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { quote } from "shell-quote";
import type { DeliveredBranch, Repository } from "../domain/qa/repository.ts";
import { MANIFEST_FILE } from "../domain/settings/manifest.ts";
import { UsageError } from "../domain/util/errors.ts";
import { GIT_IDENTITY } from "./app-git.ts";
import type { Checkpoints } from "./checkpoints.ts";
import { DELIVERED_DATA, remove } from "./files.ts";

// The only code that writes to the user's repository. It adds objects and one new branch.

export interface UserGit {
  program: string;
  /** The user's own, since their git settings say what is ignored and how files are stored. */
  env: NodeJS.ProcessEnv;
}

export async function git(
  { program, env }: UserGit,
  cwd: string,
  args: string[],
  more: { env?: NodeJS.ProcessEnv; input?: string } = {},
): Promise<string> {
  const { PATH, HOME, XDG_CONFIG_HOME } = env;
  const { stdout } = await execa(program, ["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", ...args], {
    cwd,
    input: more.input ?? "",
    extendEnv: false,
    // Without the second of these, even `git status` rewrites the index.
    env: { PATH, HOME, XDG_CONFIG_HOME, LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", ...GIT_IDENTITY, ...more.env },
  });
  return stdout;
}

export const split = (list: string): string[] => list.split("\0").filter(Boolean);

export interface Survey extends Pick<Repository, "root" | "prefix" | "focus" | "head" | "uncommitted" | "hadChecks"> {
  /** All that git tracks or would add. */
  files: string[];
  untracked: string[];
  /** Tracked files whose local changes git was told to overlook, with skip-worktree or assume-unchanged. */
  hidden: string[];
}

/** Looks at a folder that holds files. Throws a `UsageError` that says what to do if it cannot be worked on. */
export async function surveyRepository(user: UserGit, dir: string): Promise<Survey> {
  const refuse = (why: string, fix: string): never => {
    throw new UsageError(
      `${dir} already holds files, and ${why}. To change them on a new branch, ${fix}. To build a new app, give --dir a new or empty folder.`,
    );
  };
  const root = await git(user, dir, ["rev-parse", "--show-toplevel"]).catch(({ stderr }: { stderr?: string }) =>
    stderr?.includes("dubious ownership")
      ? refuse("git does not trust their owner", "run Whetstone as that user")
      : refuse("is not in a git repository", "first run `git init && git add -A && git commit` there"),
  );
  const head = await git(user, dir, ["rev-parse", "--verify", "HEAD"]).catch(() =>
    refuse("its repository has no commit", "first run `git add -A && git commit`"),
  );
  const subfolder = await git(user, dir, ["rev-parse", "--show-prefix"]);
  if (subfolder && !(await git(user, dir, ["ls-files"])))
    refuse(`the repository at ${root} tracks none of them`, "commit them first");
  if (await git(user, root, ["ls-files", "--unmerged"])) refuse("a merge is unfinished", "finish or abort it");

  const prefix = existsSync(join(dir, MANIFEST_FILE)) ? subfolder : "";
  const top = join(root, prefix);
  const listed = split(await git(user, top, ["ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard"]));
  const status = split(
    await git(user, top, [
      "status",
      "--porcelain",
      "-z",
      "--untracked-files=all",
      "--no-renames",
      "--ignore-submodules=all",
      ".",
    ]),
  );
  const isApps = (file: string): boolean => !file.endsWith("/") && !file.startsWith(`${DELIVERED_DATA}/`);
  const tagged = (tag: RegExp): string[] =>
    listed.flatMap((line) => (tag.test(line) ? line.slice(2) : [])).filter(isApps);
  const firstChecks = [
    "log",
    "--no-show-signature",
    "--format=%h",
    "-1",
    "--",
    ":(glob)e2e*/.generated",
    ":(glob)**/whetstone/.generated",
  ];
  return {
    root,
    prefix,
    focus: prefix ? "" : subfolder,
    head,
    files: tagged(/^/),
    untracked: tagged(/^\?/),
    hidden: tagged(/^[Sa-z]/),
    uncommitted: [...new Set(status.map((line) => line.slice(3 + prefix.length)).filter(isApps))],
    hadChecks: Boolean(await git(user, top, firstChecks)),
  };
}

/** Throws a `UsageError` that says what to do unless the repository is still there to take the change. */
export async function requireRepository(user: UserGit, { root, head }: Repository): Promise<void> {
  const holdsStart = await git(user, root, ["cat-file", "-e", `${head}^{commit}`]).then(
    () => existsSync(join(root, ".git")),
    () => false,
  );
  if (holdsStart) return;
  const commit = head.slice(0, 12);
  throw new UsageError(
    existsSync(root)
      ? `${root} is no longer the repository that this run changes: git finds no commit ${commit} there. Put that repository back, or fetch the commit into this one, and try again.`
      : `The repository that this run changes is no longer at ${root}, so the change could not be delivered. Move it back, or link to its new place, and try again:\n  ln -s NEW_PATH ${quote([root])}`,
  );
}

export interface Change {
  repository: Repository;
  checkpoints: Checkpoints;
  checkpoint: string;
  branch: string;
  message: string;
  scratch: string;
}

/**
 * Puts the change on a new branch, above a commit of what the user had not committed. A file that they never added to
 * git stays out of both, unless the change edits it. No branch is ever moved.
 */
export async function deliverBranch(user: UserGit, change: Change): Promise<DeliveredBranch | undefined> {
  const { repository, checkpoints, checkpoint } = change;
  const { root, prefix, head, base, untracked = [], withheld = [] } = repository;
  const changed = await checkpoints.changes(base, checkpoint);
  if (changed.length === 0) return undefined;
  await requireRepository(user, repository);
  const uncommitted = repository.uncommitted.filter((file) => !untracked.includes(file) || changed.includes(file));
  const shared = withheld.filter((file) => changed.includes(file)).map((file) => prefix + file);
  await mkdir(change.scratch, { recursive: true });
  const folder = await mkdtemp(join(change.scratch, "branch-"));
  const GIT_DIR = await git(user, root, ["rev-parse", "--absolute-git-dir"]);

  // The files go in through the user's own git, so that their line-ending, LFS and encryption settings apply.
  async function commit(parent: string, files: string[], source: string, message: string): Promise<string> {
    const tree = await mkdtemp(join(folder, "tree-"));
    await checkpoints.extract(source, join(tree, prefix));
    const env = { GIT_DIR, GIT_WORK_TREE: tree, GIT_INDEX_FILE: `${tree}.index` };
    const plain = ["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"];
    await git(user, tree, [...plain, "read-tree", parent], { env });
    const input = files.map((file) => `${prefix}${file}\0`).join("");
    await git(user, tree, [...plain, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
      env,
      input,
    });
    return git(user, tree, ["commit-tree", await git(user, tree, ["write-tree"], { env }), "-p", parent], {
      env,
      input: message,
    });
  }

  try {
    const from =
      uncommitted.length > 0 ? await commit(head, uncommitted, base, "Changes that were not yet committed\n") : head;
    const tip = await commit(from, changed, checkpoint, change.message);
    const clashes: string[] = [];
    for (const file of shared) if (!(await applies(user, root, tip, file))) clashes.push(file);
    const facts = { isOnUncommitted: uncommitted.length > 0 || shared.length > 0, clashes };
    const treeOf = (name: string): Promise<string | undefined> =>
      git(user, root, ["rev-parse", "--verify", "-q", `${name}^{tree}`]).catch(() => undefined);
    for (let count = 1; ; count++) {
      const branch = count > 1 ? `${change.branch}-${count}` : change.branch;
      const existing = await treeOf(`refs/heads/${branch}`);
      if (!existing) await git(user, root, ["update-ref", `refs/heads/${branch}`, tip, ""]);
      if (!existing || existing === (await treeOf(tip))) return { branch, ...facts };
    }
  } finally {
    await remove(folder);
  }
}

/** Whether what a commit does to one file could be done to that file as the user now has it. */
async function applies(user: UserGit, root: string, commit: string, file: string): Promise<boolean> {
  const patch = await git(user, root, ["diff-tree", "-p", "--binary", commit, "--", `:(literal)${file}`]);
  return git(user, root, ["apply", "--check", "--whitespace=nowarn"], { input: `${patch}\n` }).then(
    () => true,
    () => false,
  );
}
