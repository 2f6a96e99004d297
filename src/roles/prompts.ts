import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { UsageError } from "../domain/util/errors.ts";

const BUILT_IN = fileURLToPath(new URL("../../prompts", import.meta.url));
export const EXAMPLES = "design-examples";
const VARIABLE = /\{\{\s*([\w-]+)\s*\}\}/g;

/** Each prompt's text, by its file name without `.md`. */
export type Prompts = ReadonlyMap<string, string>;

function readFolder(folder: string): Map<string, string> {
  const files = readdirSync(folder).filter((name) => name.endsWith(".md") && name !== "README.md");
  const read = (name: string): string => new TextDecoder().decode(readFileSync(join(folder, name)));
  return new Map(files.map((name) => [name.slice(0, -3), read(name).replaceAll("\r\n", "\n").trim()]));
}

export const variablesIn = (text: string): string[] => [...text.matchAll(VARIABLE)].map(([, name]) => name ?? "");

/** The built-in prompts, with any file of the same name in `overrides` in its place. */
export function loadPrompts(overrides?: string): Prompts {
  const prompts = readFolder(BUILT_IN);
  if (overrides === undefined) return prompts;
  if (!statSync(overrides, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`The setting "prompts" names ${overrides}, which is not a folder.`);
  }
  for (const [name, text] of readFolder(overrides)) {
    const file = join(overrides, `${name}.md`);
    const original = prompts.get(name);
    if (original === undefined) {
      throw new UsageError(`${file} replaces no prompt. Name it after one of: ${[...prompts.keys()].join(", ")}.`);
    }
    const known = new Set(variablesIn(original));
    const unknown = variablesIn(text).find((variable) => !known.has(variable));
    if (unknown)
      throw new UsageError(`${file} uses {{${unknown}}}. It can use: ${[...known].join(", ") || "no variables"}.`);
    if (!text) throw new UsageError(`${file} is empty. Delete it to use the built-in prompt.`);
    prompts.set(name, text);
  }
  return prompts;
}

/** A run keeps the prompts that it began with, so that an upgrade or an edit cannot change it halfway. */
export function keepPrompts(prompts: Prompts, folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of prompts) writeFileSync(join(folder, `${name}.md`), `${text}\n`);
}

/** The built-in scored examples and the user's own, as files to copy. Each is a NAME.md beside a picture. */
export function exampleFiles(overrides?: string): string[] {
  const folders = [BUILT_IN, ...(overrides ? [overrides] : [])].map((root) => join(root, EXAMPLES)).filter(existsSync);
  return folders.flatMap((folder) => {
    const names = readdirSync(folder);
    return names
      .filter((name) => name.endsWith(".md"))
      .flatMap((name) => {
        const picture = names.find((each) => isPictureOf(name, each));
        if (!picture)
          throw new UsageError(`${join(folder, name)} has no picture. Put a .png or .jpg of the same name beside it.`);
        return [join(folder, name), join(folder, picture)];
      });
  });
}

export function isPictureOf(example: string, file: string): boolean {
  return file.replace(/\.(png|jpe?g|webp)$/i, ".md") === example && file !== example;
}

export function keptPrompts(folder: string): Prompts {
  return new Map([...readFolder(BUILT_IN), ...readFolder(folder)]);
}

/** A variable stands for one of `values` or for another prompt. Values are never searched for variables. */
export function render(prompts: Prompts, name: string, values: Record<string, string> = {}): string {
  const text = prompts.get(name);
  if (text === undefined) throw new Error(`No value or prompt is named "${name}".`);
  return text.replace(VARIABLE, (_, variable: string) =>
    Object.hasOwn(values, variable) ? (values[variable] ?? "") : render(prompts, variable, values),
  );
}
