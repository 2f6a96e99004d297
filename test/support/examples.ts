import { readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");

/** The fenced blocks of one language on a page of the manual. */
export function examplesIn(page, language, folder = join(ROOT, "docs")) {
  const text = readFileSync(join(folder, page), "utf8");
  return [...text.matchAll(/^```(\w+)\n(.*?)^```/gms)]
    .filter((match) => match[1] === language)
    .map((match) => match[2]);
}

/** Programs that follow these must keep working, whatever the manual shows now. */
export const RELEASED_EXAMPLES = examplesIn("library.md", "ts", join(ROOT, "test/stored/0.1.0"));
