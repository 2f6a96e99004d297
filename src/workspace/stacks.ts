import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { chmod, cp, lstat, readdir, rename } from "node:fs/promises";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { UsageError } from "../domain/util/errors.ts";

const BUILT_IN = fileURLToPath(new URL("../../stacks", import.meta.url));

/** A stack is folders laid one over another. Each may hold a `guide.md` and a `skeleton/`. */
export type Stack = readonly string[];

const LAYERS = new Map([
  ["react-fastapi", ["base", "react", "sqlite", "fastapi"]],
  ["react-fastapi-postgres", ["base", "react", "fastapi", "fastapi-postgres"]],
  ["react-node", ["base", "react", "sqlite", "node"]],
  ["static", ["base", "static"]],
  ["none", []],
]);

export const STACK_NAMES = [...LAYERS.keys()];

export function builtInStack(name: string): Stack | undefined {
  return LAYERS.get(name)?.map((layer) => join(BUILT_IN, layer));
}

const isStack = (folder: string): boolean =>
  existsSync(join(folder, "guide.md")) && statSync(join(folder, "guide.md")).isFile();

export const ownStacksIn = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).filter((name) => isStack(join(folder, name))) : [];

/** The user's own stack: a folder, or the name of one in `ownStacks`. */
export function findOwnStack(name: string, ownStacks: string): string {
  const folder = name.includes("/") ? name : join(ownStacks, name);
  if (isStack(folder)) return folder;
  throw new UsageError(
    `There is no stack "${name}". Choose one of ${STACK_NAMES.join(", ")}, or put a guide.md in ${folder}.`,
  );
}

export function guideTo(stack: Stack): string {
  const guides = stack.map((layer) => join(layer, "guide.md")).filter((file) => existsSync(file));
  return guides.map((file) => new TextDecoder().decode(readFileSync(file)).trim()).join("\n\n");
}

/** Puts a stack's small running app in the workspace. A file that is already there stays. */
export async function laySkeleton(stack: Stack, workspace: string): Promise<void> {
  for (const skeleton of stack.map((layer) => join(layer, "skeleton")).toReversed()) {
    if (!existsSync(skeleton)) continue;
    await cp(skeleton, workspace, { recursive: true, force: false, verbatimSymlinks: true });
    // A copy keeps its modes, and some package managers make what they install read-only.
    for (const { parentPath, name } of await readdir(skeleton, { recursive: true, withFileTypes: true })) {
      const copy = join(workspace, relative(skeleton, parentPath), name);
      const stats = await lstat(copy);
      if (!stats.isSymbolicLink()) await chmod(copy, stats.mode | 0o200);
    }
  }
  // npm leaves files named .gitignore out of a package.
  const names = await readdir(workspace);
  if (names.includes("gitignore") && !names.includes(".gitignore"))
    await rename(join(workspace, "gitignore"), join(workspace, ".gitignore"));
}
