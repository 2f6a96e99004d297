import { lstat, mkdir, mkdtemp, readdir, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Conflict } from "../domain/spec/task.ts";
import type { Mask } from "../domain/util/secrets.ts";
import type { FileChange, FileContents } from "../domain/views/types.ts";
import { isReadable } from "../sandbox/access.ts";
import { DELIVERED_DATA, isDependencyFolder, isPlain, remove } from "./files.ts";
import { type Merge, mergeTrees, type Sides, unresolvedIn } from "./merge.ts";
import { type Entry, ObjectStore } from "./object-store.ts";
import { collidesWith, isWithin } from "./paths.ts";

// Outranks the workspace's .gitattributes, so that files come back byte for byte and no filter is looked up.
const PLAIN_BYTES = "* -text -ident -filter -working-tree-encoding !eol !diff\n";
const LARGEST_MASKED_BYTES = 200_000_000;
// Finder writes the second of these into any folder that is looked at.
const NEVER_KEPT = [".git", ".DS_Store"];
const LARGEST_SHOWN_BYTES = 300_000;
/** Git knows this tree without storing it. */
export const NO_FILES = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

export interface Keeping {
  /** Files that are kept even where they are ignored, because the user's repository tracks them. */
  pinned?: readonly string[];
  mask?: Mask;
  /** The user's own code. A secret that it already holds is left alone, or the change would seem to remove it. */
  base?: string;
  /** Paths that are never read or written. A checkpoint holds in their place whatever the checkpoint `asIn` did. */
  userData?(): { paths: readonly string[]; asIn?: string };
}

export interface Restoring {
  /** The files that stay as they are. */
  keep?(path: string): boolean;
  /** The checkpoint is one that a restore set aside, so it never went through the mask. */
  isExact?: boolean;
  /** Called before the folder is touched, with the checkpoint of what it holds and the files that will not stay. */
  onSetAside?(checkpoint: string, files: string[]): void;
}

/**
 * Snapshots of a folder, kept in a git directory that only the harness can reach. A checkpoint's id is the hash of
 * its files, so unchanged work has an unchanged id. Git is never shown the folder's own repository or settings.
 */
export class Checkpoints {
  readonly #git: string;
  readonly #objects: ObjectStore;
  readonly #store: string;
  readonly #folder: string;
  readonly #keeping: Keeping;

  private constructor(git: string, store: string, folder: string, keeping: Keeping) {
    this.#git = git;
    this.#objects = new ObjectStore(git, store, folder);
    this.#store = store;
    this.#folder = folder;
    this.#keeping = keeping;
  }

  /** `git` is the program's full path. */
  static async open(git: string, store: string, folder: string, keeping: Keeping = {}): Promise<Checkpoints> {
    const checkpoints = new Checkpoints(git, store, folder, keeping);
    // Laid out by hand because `git init` takes locks, which a crash would leave behind.
    for (const part of ["objects", "refs", "info", "kept", "unmasked"])
      await mkdir(join(store, part), { recursive: true });
    await writeFile(join(store, "HEAD"), "ref: refs/heads/main\n");
    await writeFile(join(store, "info/attributes"), PLAIN_BYTES);
    return checkpoints;
  }

  /** For looking at checkpoints and extracting them. It lays nothing out, so a run may be using the store. */
  static existing(git: string, store: string): Checkpoints {
    return new Checkpoints(git, store, store, {});
  }

  /** The same store, for a copy of the folder. The user's data is in no copy. */
  ofCopy(folder: string): Checkpoints {
    return new Checkpoints(this.#git, this.#store, folder, { ...this.#keeping, userData: undefined });
  }

  async merge(sides: Sides): Promise<Merge> {
    const merge = await mergeTrees(this.#objects, this.#store, sides);
    await this.#noted(merge.checkpoint);
    return merge;
  }

  unresolvedIn(checkpoint: string): Promise<Conflict[]> {
    return unresolvedIn(this.#objects, checkpoint);
  }

  /** Saves every file that the folder's .gitignore files leave in, apart from dependencies. Returns the id. */
  async save(): Promise<string> {
    const files = this.#withPinned(await this.#walk(true));
    const masked = await this.#maskedEntries(files);
    const plain = files.filter((file) => !masked.has(file));
    const entries = [...masked.values(), ...(await this.#entriesUnderUserData())];
    return this.#noted(await this.#objects.withIndex((index) => this.#objects.writeTree(plain, entries, index)));
  }

  /** Every file of the folder, ignored or not, apart from dependencies and the user's data. */
  allFiles(): Promise<string[]> {
    return this.#walk(false);
  }

  /** The files of a checkpoint that the folder holds just as they were. It stores nothing. */
  async unchangedSince(checkpoint: string): Promise<string[]> {
    const entries = await this.#objects.entriesOf(checkpoint);
    return this.#objects.withIndex(async (index) => {
      await this.#objects.writeTree([], entries, index);
      const changed = new Set(await this.#objects.list(["diff", "--name-only", "-z"], { index }));
      return entries.map(({ path }) => path).filter((path) => !changed.has(path));
    });
  }

  async filesIn(checkpoint: string): Promise<string[]> {
    return this.#objects.list(["ls-tree", "-r", "-z", "--name-only", checkpoint]);
  }

  /** The files that differ between two checkpoints. */
  async changes(from: string, to: string): Promise<string[]> {
    return this.#objects.list(["diff-tree", "-r", "-z", "--name-only", from, to]);
  }

  /** The files that differ between two checkpoints, with the ids of their contents. */
  async versions(from: string, to: string): Promise<FileChange[]> {
    const listing = await this.#objects.run(["diff-tree", "-r", "-z", "--no-abbrev", from, to]);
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
      this.#objects.run(["cat-file", option], {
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
    await this.#objects.withIndex((index) =>
      this.#objects.run(["read-tree", "--reset", "-u", checkpoint], { workTree: to, index }),
    );
  }

  /** Extracts what checkpoints hold in place of the user's data. */
  async extractUnderUserData(to: string): Promise<void> {
    await this.extract(await this.#objects.treeOf(await this.#entriesUnderUserData()), to);
  }

  /**
   * Makes the folder hold a checkpoint. First saves what it holds now, byte for byte and with no mask, along with any
   * ignored file that is in the way or would no longer be ignored. Returns that checkpoint's id.
   */
  async restore(checkpoint: string, { keep = () => false, isExact, onSetAside }: Restoring = {}): Promise<string> {
    const touchesUserData = collidesWith(this.#keeping.userData?.().paths ?? []);
    const incoming = (await this.#objects.entriesOf(checkpoint)).filter(({ path }) => !touchesUserData(path));
    const files = await this.#filesToSetAside(incoming);
    return this.#objects.withIndex(async (index) => {
      const replaced = await this.#noted(await this.#objects.writeTree(files, [], index));
      const present = await this.#objects.entriesOf(replaced);
      await this.#noteUnmasked(present);
      const wanted = [
        ...(isExact ? incoming : await this.#unmasked(incoming)).filter(({ path }) => !keep(path)),
        ...present.filter(({ path }) => keep(path)),
      ];
      const tree = await this.#objects.treeOf(wanted);
      const lost = (await this.versions(replaced, tree)).flatMap(({ path, before }) => (before ? path : []));
      onSetAside?.(replaced, lost);
      await this.#objects.run(["read-tree", "--reset", "-u", tree], { index });
      return replaced;
    });
  }

  async #filesToSetAside(incoming: Entry[]): Promise<string[]> {
    const files = new Set(this.#withPinned(await this.#walk(true)));
    const ignored = (await this.#walk(false)).filter((file) => !files.has(file));
    if (ignored.length === 0) return [...files];
    const isInTheWay = collidesWith(incoming.map(({ path }) => path));
    const rules = await mkdtemp(join(this.#store, "ignores-"));
    try {
      await this.extract(
        await this.#objects.treeOf(incoming.filter(({ path }) => basename(path) === ".gitignore")),
        rules,
      );
      const stillIgnored = await this.#ignored(ignored, rules);
      const isExposed = (file: string): boolean => !stillIgnored.has(file) && isReadable(join(this.#folder, file));
      return [...files, ...ignored.filter((file) => isInTheWay(file) || isExposed(file))];
    } finally {
      await remove(rules);
    }
  }

  /** Notes the real contents behind each masked file that is set aside, for when a round that holds it is put back. */
  async #noteUnmasked(present: Entry[]): Promise<void> {
    const masked = await this.#maskedEntries(present.map(({ path }) => path));
    for (const { path, blob } of present) {
      const shown = masked.get(path)?.blob;
      if (shown) await writeFile(join(this.#store, "unmasked", shown), blob);
    }
  }

  async #unmasked(entries: Entry[]): Promise<Entry[]> {
    const folder = join(this.#store, "unmasked");
    const noted = new Set(await readdir(folder));
    return Promise.all(
      entries.map(async (entry) =>
        noted.has(entry.blob) ? { ...entry, blob: await readFile(join(folder, entry.blob), "utf8") } : entry,
      ),
    );
  }

  /** Nothing ever collects garbage in this store, so a note of the id is all that a checkpoint needs. */
  async #noted(id: string): Promise<string> {
    await writeFile(join(this.#store, "kept", id), "");
    return id;
  }

  #isUserData(): (path: string) => boolean {
    return isWithin(this.#keeping.userData?.().paths ?? []);
  }

  async #entriesUnderUserData(): Promise<Entry[]> {
    const { paths = [], asIn } = this.#keeping.userData?.() ?? {};
    if (!asIn || paths.length === 0) return [];
    const isUserData = isWithin(paths);
    return (await this.#objects.entriesOf(asIn)).filter(({ path }) => isUserData(path));
  }

  #withPinned(files: string[]): string[] {
    const [walked, isUserData] = [new Set(files), this.#isUserData()];
    const isMissed = (file: string): boolean =>
      !walked.has(file) && !isUserData(file) && isPlain(join(this.#folder, file));
    return files.concat((this.#keeping.pinned ?? []).filter(isMissed));
  }

  /** Stores a masked copy of each file that holds a secret, and returns its entry. */
  async #maskedEntries(files: string[]): Promise<Map<string, Entry>> {
    const { mask, base } = this.#keeping;
    const entries = new Map<string, Entry>();
    if (!mask || mask.isEmpty) return entries;
    for (const file of files) {
      const stats = await lstat(join(this.#folder, file)).catch(() => undefined);
      // Latin-1 gives back every byte as it was.
      const text =
        stats?.isFile() && stats.size < LARGEST_MASKED_BYTES ? await readFile(join(this.#folder, file), "latin1") : "";
      if (!stats || mask.found(text).length === 0) continue;
      const earlier = base && (await this.#objects.run(["cat-file", "blob", `${base}:${file}`]).catch(() => ""));
      const masked = mask.text(text, earlier);
      if (masked === text) continue;
      const blob = await this.#objects.run(["hash-object", "-w", "--stdin"], {
        input: Buffer.from(masked, "latin1"),
      });
      entries.set(file, { path: file, mode: stats.mode & 0o100 ? "100755" : "100644", blob });
    }
    return entries;
  }

  /** Git's own walk would enter nested repositories and run what they configure. */
  async #walk(honourIgnores: boolean): Promise<string[]> {
    const files: string[] = [];
    const isUserData = this.#isUserData();
    for (let folders = [""]; folders.length > 0; ) {
      const listed = await Promise.all(folders.map((folder) => this.#entriesOf(folder)));
      const entries = listed.flat().filter(({ path }) => !isUserData(path));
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

  async #ignored(paths: string[], workTree?: string): Promise<Set<string>> {
    // The ./ keeps a name that starts with a colon from being read as a pattern.
    const input = paths.map((path) => `./${path}`);
    const ignored = await this.#objects.list(["check-ignore", "--no-index", "-z", "--stdin"], { input, workTree });
    return new Set(ignored.map((path) => path.slice(2)));
  }
}
