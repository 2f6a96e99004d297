import { readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { z } from "zod";
import { entriesOf } from "../../sandbox/programs.ts";
import { isDependencyFolder, kindOf } from "../../workspace/files.ts";

const LARGEST_BYTES = 5_000_000;
const MOST_SOURCES = 1000;
const SOURCE_DEPTH = 5;
/** What lies in these is built, borrowed or only shown, and says nothing of how the project starts. */
const NOT_SOURCE = /^(\..*|dist|build|out|vendor|coverage|static|public|(__)?(tests?|fixtures)(__)?|e2e|examples?)$/;

/** A folder of a project, for reading only. It follows no link, so nothing outside the project gets into a manifest. */
export class Folder {
  readonly #root: string;
  /** From the top of the project, which is `.`. */
  readonly dir: string;

  constructor(root: string, dir = ".") {
    this.#root = root;
    this.dir = dir;
  }

  at(path: string): Folder {
    return new Folder(this.#root, posix.join(this.dir, path));
  }

  /** The folders above it in the project, nearest first. */
  get parents(): Folder[] {
    return this.dir === "." ? [] : [this.at(".."), ...this.at("..").parents];
  }

  pathTo(other: Folder): string {
    return posix.relative(`/${this.dir}`, `/${other.dir}`) || ".";
  }

  has(name: string): boolean {
    const parts = posix.join(this.dir, name).split("/");
    const kindAt = (length: number): string => kindOf(join(this.#root, ...parts.slice(0, length)));
    return (
      parts[0] !== ".." && parts.every((_, at) => kindAt(at + 1) === (at === parts.length - 1 ? "file" : "folder"))
    );
  }

  /** Empty for a file that is missing, unreadable or huge. */
  read(name: string | undefined): string {
    if (name === undefined || !this.has(name)) return "";
    const file = join(this.#root, this.dir, name);
    try {
      return statSync(file).size > LARGEST_BYTES ? "" : new TextDecoder().decode(readFileSync(file));
    } catch {
      return "";
    }
  }

  /** A file that is missing or has a mistake counts as empty. The tool that it is for will name the mistake. */
  parse<Value>(name: string, parse: (text: string) => unknown, schema: z.ZodType<Value>): Value {
    try {
      return schema.parse(parse(this.read(name)));
    } catch {
      return schema.parse({});
    }
  }

  /** The first of these files that it has. */
  first(...names: string[]): string | undefined {
    return names.find((name) => this.has(name));
  }

  /** It and the folders under it that may hold source, shallowest first. */
  within(depth: number): Folder[] {
    const levels = [[this as Folder]];
    while (levels.length <= depth) levels.push((levels.at(-1) ?? []).flatMap((folder) => folder.#children()));
    return levels.flat();
  }

  /** The paths of its source files with such a name, shallowest first. */
  sources(name: RegExp): string[] {
    const files = this.within(SOURCE_DEPTH).flatMap((folder) =>
      entriesOf(join(this.#root, folder.dir))
        .filter((entry) => entry.isFile() && name.test(entry.name))
        .map((entry) => posix.join(this.pathTo(folder), entry.name)),
    );
    return files.slice(0, MOST_SOURCES);
  }

  #children(): Folder[] {
    const path = join(this.#root, this.dir);
    return entriesOf(path)
      .filter((entry) => entry.isDirectory() && !NOT_SOURCE.test(entry.name))
      .filter(({ name }) => !isDependencyFolder(join(path, name)))
      .map(({ name }) => this.at(name));
  }
}
