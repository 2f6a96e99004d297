import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { mkdir, realpath, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { INHERITED_SPEC_FILE } from "../domain/spec/inherited-spec.ts";
import { isInside } from "../sandbox/mounts.ts";
import { kindOf, readInside } from "./files.ts";

/** Marks the tests' folder as the harness's, and lists the files that it wrote there, each after its hash. */
export const GENERATED_LIST = ".generated";
const LARGEST_FILE_BYTES = 20_000_000;

/** Git and editors change line ends unasked, so those do not count. */
export const hashOf = (text: string): string =>
  createHash("sha256").update(text.replaceAll("\r\n", "\n")).digest("hex").slice(0, 16);

/** What has become of a path: `own` is a file that the harness never wrote, and `free` is no file at all. */
export type Standing = "untouched" | "changed" | "deleted" | "own" | "free";

/**
 * The files that the harness wrote in a folder, and the only way in which it changes them. A file that someone has
 * changed, deleted or added since is theirs from then on. Nothing is written through a link.
 */
export class GeneratedFiles {
  readonly #folder: string;
  /** Version 0.1.0 listed no hashes. */
  readonly #hashes: Map<string, string | undefined>;

  private constructor(folder: string, hashes: Map<string, string | undefined>) {
    this.#folder = folder;
    this.#hashes = hashes;
  }

  static async in(folder: string): Promise<GeneratedFiles> {
    const list = (await readInside(folder, GENERATED_LIST)) ?? "";
    const lines = [...list.matchAll(/^(?:([0-9a-f]{16}) {2})?(.+)$/gm)];
    return new GeneratedFiles(folder, new Map(lines.map(([, hash, path = ""]) => [path, hash])));
  }

  get paths(): string[] {
    return [...this.#hashes.keys()];
  }

  /** Whether this is the text that was written at a path. */
  wrote(path: string, text: string): boolean {
    return this.#hashes.get(path) === hashOf(text);
  }

  /** Says what was written at a path that is listed with no hash. */
  assume(path: string, text: string): void {
    if (this.#hashes.has(path)) this.#hashes.set(path, this.#hashes.get(path) ?? hashOf(text));
  }

  read(path: string): Promise<string | undefined> {
    return readInside(this.#folder, path, LARGEST_FILE_BYTES);
  }

  async standingOf(path: string): Promise<Standing> {
    const kind = kindOf(join(this.#folder, path));
    if (!this.#hashes.has(path)) return kind === "none" ? "free" : "own";
    if (kind === "none") return "deleted";
    const text = kind === "file" ? await this.read(path) : undefined;
    return text !== undefined && this.wrote(path, text) ? "untouched" : "changed";
  }

  async canWrite(path: string): Promise<boolean> {
    return ["untouched", "free"].includes(await this.standingOf(path));
  }

  /** Writes a file, or with no text deletes it. Returns false if someone's own version stays and is out of date. */
  async update(path: string, text: string | undefined): Promise<boolean> {
    const standing = await this.standingOf(path);
    if (standing === "deleted") return true;
    if (standing === "changed" || standing === "own")
      return text !== undefined && (this.wrote(path, text) || text === (await this.read(path)));
    if (standing === "untouched" && text !== undefined && this.wrote(path, text)) return true;
    if (!(await this.amend(path, text))) return false;
    if (text === undefined) this.#hashes.delete(path);
    else this.#hashes.set(path, hashOf(text));
    return true;
  }

  /** Writes a text that was made from the file's present one, and so holds all of its owner's changes. */
  async amend(path: string, text: string | undefined): Promise<boolean> {
    const file = join(this.#folder, path);
    if (!isInside(this.#folder, file) || !(await liesWhereItSays(dirname(file))) || kindOf(file) === "folder")
      return false;
    await rm(file, { force: true });
    if (text === undefined) return true;
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
    return true;
  }

  async save(): Promise<void> {
    const lines = [...this.#hashes].map(([path, hash]) => `${hash ? `${hash}  ` : ""}${path}\n`);
    await this.amend(GENERATED_LIST, lines.join(""));
  }
}

/** Whether the harness delivered tests in this folder. Under another name than its own, the list must be the usual one. */
export function isTestsFolder(workspace: string, folder: string): boolean {
  const has = (name: string): boolean => kindOf(join(workspace, folder, name)) === "file";
  if (/^e2e(-\d+)?$/.test(folder))
    return has(GENERATED_LIST) || (has(INHERITED_SPEC_FILE) && kindOf(join(workspace, folder, "checks")) === "folder");
  return has(GENERATED_LIST) && readFileSync(join(workspace, folder, GENERATED_LIST)).includes(INHERITED_SPEC_FILE);
}

/** A restore takes the list away with the tests, and leaves these. */
const LEFT_BY_TESTING = ["node_modules", "test-results", "playwright-report"];

/** Where a first delivery puts the tests: `e2e`, unless the app has such a folder of its own. */
export function freeTestsFolder(workspace: string, wanted = "e2e"): string {
  for (let count = 1; ; count++) {
    const name = count > 1 ? `${wanted}-${count}` : wanted;
    const path = join(workspace, name);
    if (kindOf(path) === "none") return name;
    if (kindOf(path) === "folder" && readdirSync(path).every((each) => LEFT_BY_TESTING.includes(each))) return name;
  }
}

async function liesWhereItSays(folder: string): Promise<boolean> {
  if (kindOf(folder) === "none") return liesWhereItSays(dirname(folder));
  return kindOf(folder) === "folder" && (await realpath(folder)) === folder;
}
