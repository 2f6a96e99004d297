import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Workshop } from "./workshop.ts";

/** Writes a document for the other roles to read, and returns its path. */
export function publish({ exchangeDir }: Workshop, name: string, markdown: string): string {
  const file = join(exchangeDir, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${markdown}\n`);
  return file;
}
