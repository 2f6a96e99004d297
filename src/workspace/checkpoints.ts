import { randomUUID } from "node:crypto";
import { lstat, mkdir, readdir, readFile, realpath, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { execa } from "execa";
import type { Mask } from "../domain/util/secrets.ts";
import type { FileChange, FileContents } from "../domain/views/types.ts";
import { isReadable } from "../sandbox/access.ts";
import { DELIVERED_DATA, isDependencyFolder, remove } from "./files.ts";

// Outranks the workspace's .gitattributes, so that files come back byte for byte and no filter is looked up.
const PLAIN_BYTES = "* -text -ident -filter -working-tree-encoding !eol !diff\n";
const LARGEST_MASKED_BYTES = 200_000_000;
// Finder writes the second of these into any folder that is looked at.
const NEVER_KEPT = [".git", ".DS_Store"];
const GIT_TIMEOUT_MS = 10 * 60_000;
const LARGEST_SHOWN_BYTES = 300_000;
/** Git knows this tree without storing it. */
export const NO_FILES = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

export interface Keeping {
  /** Files that are kept even where they are ignored, because the user's repository tracks them. */
  pinned?: readonly string[];
  mask?: Mask;
  /** The user's own code. A secret that it already holds is left alone, or the change would seem to remove it. */
  base?: string;
}

interface GitCall {
  input?: string[] | Buffer;
  workTree?: string;
  index?: string;
  encoding?: "latin1";
}

/**
 * Snapshots of a folder, kept in a git directory that only the harness can reach. A checkpoint's id is the hash of
 * its files, so unchanged work has an unchanged id. Git is never shown the folder's own repository or settings.
 */
export class Checkpoints {
  readonly #git: string;
  readonly #store: string;
  readonly #folder: string;
  readonly #keeping: Keeping;

  private constructor(git: string, store: string, folder: string, keeping: Keeping) {
    this.#git = git;
    this.#store = store;
    this.#folder = folder;
    this.#keeping = keeping;
  }

  /** `git` is the program's full path. */
  static async open(git: string, store: string, folder: string, keeping: Keeping = {}): Promise<Checkpoints> {
    const checkpoints = new Checkpoints(git, store, folder, keeping);
    // Laid out by hand because `git init` takes locks, which a crash would leave behind.
    for (const part of ["objects", "refs", "info", "kept"]) await mkdir(join(store, part), { recursive: true });
    await writeFile(join(store, "HEAD"), "ref: refs/heads/main\n");
    await writeFile(join(store, "info/attributes"), PLAIN_BYTES);
    return checkpoints;
  }

  /** For looking at checkpoints and extracting them. It lays nothing out, so a run may be using the store. */
  static existing(git: string, store: string): Checkpoints {
    return new Checkpoints(git, store, store, {});
  }

  /** Saves every file that the folder's .gitignore files leave in, apart from dependencies. Returns the id. */
  async save(): Promise<string> {
    return this.#withIndex(async (index) => this.#writeTree(await this.#walk(true), index));
  }

  async filesIn(checkpoint: string): Promise<string[]> {
    return this.#list(["ls-tree", "-r", "-z", "--name-only", checkpoint]);
  }

  /** The files that differ between two checkpoints. */
  async changes(from: string, to: string): Promise<string[]> {
    return this.#list(["diff-tree", "-r", "-z", "--name-only", from, to]);
  }

  /** The files that differ between two checkpoints, with the ids of their contents. */
  async versions(from: string, to: string): Promise<FileChange[]> {
    const listing = await this.#run(["diff-tree", "-r", "-z", "--no-abbrev", from, to]);
    const idOf = (id = ""): string | undefined => (/^0+$/.test(id) ? undefined : id);
    return [...listing.matchAll(/:\d+ \d+ (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(([, before, after, path = ""]) => ({
      path,
      before: idOf(before),
      after: idOf(after),
    }));
  }

  /** The contents with these ids, as far as they are text of a size to read. */
  async contents(ids: string[]): Promise<Map<string, FileContents>> {
    const ask = (option: string, wanted: string[]): Promise<string> =>
      this.#run(["cat-file", option], {
        input: Buffer.from(wanted.map((id) => `${id}\n`).join("")),
        encoding: "latin1",
      });
    const contents = new Map<string, FileContents>();
    const small: { id: string; size: number }[] = [];
    for (const [, id = "", size] of (await ask("--batch-check", ids)).matchAll(/^(\w+) blob (\d+)$/gm)) {
      if (Number(size) <= LARGEST_SHOWN_BYTES) small.push({ id, size: Number(size) });
      else contents.set(id, { unshown: `It is over ${LARGEST_SHOWN_BYTES / 1000} kB.` });
    }
    const all = await ask(
      "--batch",
      small.map(({ id }) => id),
    );
    let offset = 0;
    for (const { id, size } of small) {
      const start = all.indexOf("\n", offset) + 1;
      const bytes = Buffer.from(all.slice(start, start + size), "latin1");
      contents.set(id, bytes.includes(0) ? { unshown: "It is not text." } : { text: bytes.toString() });
      offset = start + size + 1;
    }
    return contents;
  }

  async extract(checkpoint: string, to: string): Promise<void> {
    await mkdir(to, { recursive: true });
    await this.#withIndex((index) => this.#run(["read-tree", "--reset", "-u", checkpoint], { workTree: to, index }));
  }

  /**
   * Makes the folder hold a checkpoint. First saves what it holds now, with any ignored file that is in the way,
   * and returns that checkpoint's id.
   */
  async restore(checkpoint: string): Promise<string> {
    const incoming = await this.filesIn(checkpoint);
    const files = new Set(incoming);
    const folders = new Set(incoming.flatMap(parentsOf));
    const isInTheWay = (path: string): boolean =>
      folders.has(path) || [path, ...parentsOf(path)].some((each) => files.has(each));
    const present = new Set([...(await this.#walk(true)), ...(await this.#walk(false)).filter(isInTheWay)]);
    return this.#withIndex(async (index) => {
      const replaced = await this.#writeTree([...present], index);
      await this.#run(["read-tree", "--reset", "-u", checkpoint], { index });
      return replaced;
    });
  }

  async #writeTree(files: string[], index: string): Promise<string> {
    const all = [...new Set([...files, ...(await this.#pinnedBesides(new Set(files)))])];
    const masked = await this.#maskedEntries(all);
    const plain = all.filter((file) => !masked.has(file));
    await this.#run(["update-index", "--add", "--remove", "-z", "--stdin"], { input: plain, index });
    if (masked.size > 0)
      await this.#run(["update-index", "-z", "--index-info"], { input: [...masked.values()], index });
    const id = await this.#run(["write-tree"], { index });
    // Nothing ever collects garbage in this store, so a note of the id is all that a checkpoint needs.
    await writeFile(join(this.#store, "kept", id), "");
    return id;
  }

  async #pinnedBesides(walked: Set<string>): Promise<string[]> {
    const present: string[] = [];
    for (const file of (this.#keeping.pinned ?? []).filter((each) => !walked.has(each))) {
      const path = join(this.#folder, file);
      const stats = await lstat(path).catch(() => undefined);
      const isPlain = (stats?.isFile() || stats?.isSymbolicLink()) && (await realpath(dirname(path))) === dirname(path);
      if (isPlain) present.push(file);
    }
    return present;
  }

  /** Stores a masked copy of each file that holds a secret, and returns its line for the index. */
  async #maskedEntries(files: string[]): Promise<Map<string, string>> {
    const { mask, base } = this.#keeping;
    const entries = new Map<string, string>();
    if (!mask || mask.isEmpty) return entries;
    const holdsSecret = (text: string): boolean => mask.text(text) !== text;
    for (const file of files) {
      const stats = await lstat(join(this.#folder, file)).catch(() => undefined);
      // Latin-1 gives back every byte as it was.
      const text =
        stats?.isFile() && stats.size < LARGEST_MASKED_BYTES ? await readFile(join(this.#folder, file), "latin1") : "";
      if (!stats || !holdsSecret(text)) continue;
      if (base && holdsSecret(await this.#run(["cat-file", "blob", `${base}:${file}`]).catch(() => ""))) continue;
      const blob = await this.#run(["hash-object", "-w", "--stdin"], { input: Buffer.from(mask.text(text), "latin1") });
      entries.set(file, `${stats.mode & 0o100 ? "100755" : "100644"} ${blob}\t${file}`);
    }
    return entries;
  }

  /** Git's own walk would enter nested repositories and run what they configure. */
  async #walk(honourIgnores: boolean): Promise<string[]> {
    const files: string[] = [];
    for (let folders = [""]; folders.length > 0; ) {
      const entries = (await Promise.all(folders.map((folder) => this.#entriesOf(folder)))).flat();
      const ignored = honourIgnores ? await this.#ignored(entries.map(({ path }) => path)) : new Set();
      // What this user cannot read, their app cannot either. A restore must still see such a file, or it would replace it.
      const kept = entries.filter(
        ({ path, isFolder, isLink }) =>
          !ignored.has(path) && (isLink || (!honourIgnores && !isFolder) || isReadable(join(this.#folder, path))),
      );
      for (const { path, isFolder } of kept) if (!isFolder) files.push(path);
      folders = kept.filter(({ isFolder }) => isFolder).map(({ path }) => `${path}/`);
    }
    return files;
  }

  async #entriesOf(folder: string): Promise<{ path: string; isFolder: boolean; isLink: boolean }[]> {
    const entries = await readdir(join(this.#folder, folder), { withFileTypes: true });
    return entries
      .filter(
        (entry) =>
          !NEVER_KEPT.includes(entry.name) && (entry.isFile() || entry.isDirectory() || entry.isSymbolicLink()),
      )
      .map((entry) => ({ path: folder + entry.name, isFolder: entry.isDirectory(), isLink: entry.isSymbolicLink() }))
      .filter(
        ({ path, isFolder }) => path !== DELIVERED_DATA && !(isFolder && isDependencyFolder(join(this.#folder, path))),
      );
  }

  async #ignored(paths: string[]): Promise<Set<string>> {
    // The ./ keeps a name that starts with a colon from being read as a pattern.
    const input = paths.map((path) => `./${path}`);
    const ignored = await this.#list(["check-ignore", "--no-index", "-z", "--stdin"], { input });
    return new Set(ignored.map((path) => path.slice(2)));
  }

  async #withIndex<Result>(work: (index: string) => Promise<Result>): Promise<Result> {
    const index = join(this.#store, `index-${randomUUID()}`);
    try {
      return await work(index);
    } finally {
      await remove(index);
    }
  }

  async #list(args: string[], call?: GitCall): Promise<string[]> {
    return (await this.#run(args, call)).split("\0").filter(Boolean);
  }

  async #run(args: string[], { input = [], workTree = this.#folder, index, encoding }: GitCall = {}): Promise<string> {
    const result = await execa(this.#git, args, {
      cwd: workTree,
      input: Array.isArray(input) ? input.map((line) => `${line}\0`).join("") : input,
      encoding,
      reject: false,
      timeout: GIT_TIMEOUT_MS,
      extendEnv: false,
      env: {
        GIT_DIR: this.#store,
        GIT_WORK_TREE: workTree,
        GIT_INDEX_FILE: index,
        GIT_CONFIG_GLOBAL: "/dev/null",
        GIT_CONFIG_NOSYSTEM: "1",
        GIT_ATTR_NOSYSTEM: "1",
      },
    });
    const nothingIgnored = args[0] === "check-ignore" && result.exitCode === 1;
    if (result.failed && !nothingIgnored)
      throw new Error(`git ${args[0]} failed: ${result.stderr || result.shortMessage}`);
    return result.stdout;
  }
}

function parentsOf(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, depth) => parts.slice(0, depth + 1).join("/"));
}
