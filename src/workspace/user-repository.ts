import { existsSync } from "node:fs";
import { cp, lstat, mkdir, mkdtemp, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { execa } from "execa";
import type { Repository } from "../domain/qa/repository.ts";
import { MANIFEST_FILE } from "../domain/settings/manifest.ts";
import { UsageError } from "../domain/util/errors.ts";
import { GIT_IDENTITY } from "./app-git.ts";
import type { Checkpoints } from "./checkpoints.ts";
import { DELIVERED_DATA, readInside, remove } from "./files.ts";

// The only code that touches the user's repository. It reads, and it adds objects and one new branch.

const CONVENTION_FILES = ["AGENTS.md", "CLAUDE.md"];
const LONGEST_CONVENTIONS = 30_000;

export interface UserGit {
  program: string;
  /** The user's own, since their git settings say what is ignored and how files are stored. */
  env: NodeJS.ProcessEnv;
}

async function git(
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

const split = (list: string): string[] => list.split("\0").filter(Boolean);

export type Survey = Omit<Repository, "workspace" | "base"> & { files: string[] };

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
  const listed = split(await git(user, top, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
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
  const places = [...new Set(["", subfolder])].flatMap((folder) => CONVENTION_FILES.map((name) => folder + name));
  const texts = await Promise.all(
    places.map(async (name) => (await readInside(root, name))?.slice(0, LONGEST_CONVENTIONS)),
  );
  const conventions = places.flatMap((name, index) =>
    texts[index] && texts.indexOf(texts[index]) === index ? `### ${name}\n\n${texts[index]}` : [],
  );
  return {
    root,
    prefix,
    focus: prefix ? "" : subfolder,
    head,
    files: listed.filter(isApps),
    uncommitted: status.map((line) => line.slice(3 + prefix.length)).filter(isApps),
    conventions: [
      ...conventions,
      `### Latest commits\n\n${await git(user, top, ["log", "--no-show-signature", "--format=- %s", "-8"])}`,
    ].join("\n\n"),
  };
}

/** Copies the files that git knows or would add, and returns those that exist. Submodules stay behind. */
export async function copyRepository({ root, prefix, files }: Survey, to: string): Promise<string[]> {
  const copied: string[] = [];
  await mkdir(to, { recursive: true });
  for (const file of files) {
    const from = join(root, prefix, file);
    const stats = await lstat(from).catch(() => undefined);
    if (!(stats?.isFile() || stats?.isSymbolicLink()) || (await realpath(dirname(from))) !== dirname(from)) continue;
    await cp(from, join(to, file), { verbatimSymlinks: true });
    copied.push(file);
  }
  return copied;
}

export interface Change {
  repository: Repository;
  checkpoints: Checkpoints;
  checkpoint: string;
  branch: string;
  message: string;
  scratch: string;
}

/** Puts the change on a new branch, above a commit of what the user had not committed. No branch is ever moved. */
export async function deliverBranch(user: UserGit, change: Change): Promise<string | undefined> {
  const { repository, checkpoints, checkpoint } = change;
  const { root, prefix, head, uncommitted, base } = repository;
  const changed = await checkpoints.changes(base, checkpoint);
  if (changed.length === 0) return undefined;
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
    const treeOf = (name: string): Promise<string | undefined> =>
      git(user, root, ["rev-parse", "--verify", "-q", `${name}^{tree}`]).catch(() => undefined);
    for (let count = 1; ; count++) {
      const branch = count > 1 ? `${change.branch}-${count}` : change.branch;
      const existing = await treeOf(`refs/heads/${branch}`);
      if (!existing) await git(user, root, ["update-ref", `refs/heads/${branch}`, tip, ""]);
      if (!existing || existing === (await treeOf(tip))) return branch;
    }
  } finally {
    await remove(folder);
  }
}
