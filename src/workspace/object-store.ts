import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { execa } from "execa";
import { remove } from "./files.ts";

const GIT_TIMEOUT_MS = 10 * 60_000;

interface GitCall {
  input?: string[] | Buffer;
  workTree?: string;
  index?: string;
  encoding?: "latin1";
  /** Keeps the output's last line break. */
  isExact?: boolean;
}

/** One file of a tree. */
export interface Entry {
  path: string;
  mode: string;
  blob: string;
}

/** Git's plumbing on a git directory of the harness's own, with none of the user's or the folder's settings. */
export class ObjectStore {
  readonly #git: string;
  readonly #store: string;
  readonly #folder: string;

  constructor(git: string, store: string, folder: string) {
    this.#git = git;
    this.#store = store;
    this.#folder = folder;
  }

  async entriesOf(tree: string): Promise<Entry[]> {
    const listing = await this.run(["ls-tree", "-r", "-z", tree]);
    return [...listing.matchAll(/(\d+) blob (\w+)\t([^\0]+)\0/g)].map(([, mode = "", blob = "", path = ""]) => ({
      path,
      mode,
      blob,
    }));
  }

  /** Stores a tree of the folder's `files` as they are now and of `entries`, by way of `index`. */
  async writeTree(files: string[], entries: Entry[], index: string): Promise<string> {
    if (files.length > 0)
      await this.run(["update-index", "--add", "--remove", "-z", "--stdin"], { input: files, index });
    const lines = entries.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}`);
    if (lines.length > 0) await this.run(["update-index", "-z", "--index-info"], { input: lines, index });
    return this.run(["write-tree"], { index });
  }

  treeOf(entries: Entry[]): Promise<string> {
    return this.withIndex((index) => this.writeTree([], entries, index));
  }

  async withIndex<Result>(work: (index: string) => Promise<Result>): Promise<Result> {
    const index = join(this.#store, `index-${randomUUID()}`);
    try {
      return await work(index);
    } finally {
      await remove(index);
    }
  }

  async list(args: string[], call?: GitCall): Promise<string[]> {
    return (await this.run(args, call)).split("\0").filter(Boolean);
  }

  async bytesOf(blob: string): Promise<Buffer> {
    return Buffer.from(await this.run(["cat-file", "blob", blob], { encoding: "latin1", isExact: true }), "latin1");
  }

  /** For a command whose exit code counts what it could not do, as that of `merge-file` counts conflicts. */
  async succeeds(args: string[]): Promise<boolean> {
    return (await this.#call(args, {}, 127)).exitCode === 0;
  }

  async run(args: string[], call: GitCall = {}): Promise<string> {
    // These two exit with 1 when they find nothing.
    return (await this.#call(args, call, args[0] === "check-ignore" || args[0] === "grep" ? 1 : 0)).stdout;
  }

  async #call(
    args: string[],
    { input = [], workTree = this.#folder, index, encoding, isExact }: GitCall,
    highestCode: number,
  ): Promise<{ stdout: string; exitCode?: number }> {
    const result = await execa(this.#git, args, {
      cwd: workTree,
      input: Array.isArray(input) ? input.map((line) => `${line}\0`).join("") : input,
      encoding,
      stripFinalNewline: !isExact,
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
    if (result.failed && !(result.exitCode && result.exitCode <= highestCode))
      throw new Error(`git ${args[0]} failed: ${result.stderr || result.shortMessage}`);
    return result;
  }
}
