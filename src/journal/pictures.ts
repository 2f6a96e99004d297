import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Stores a picture under a name made from its contents, so that it is kept once, and returns that name. */
export function savePicture(folder: string, bytes: Buffer, extension: string): string {
  const name = `${createHash("sha256").update(bytes).digest("hex").slice(0, 16)}.${extension.replace(/\W/g, "")}`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), bytes);
  return name;
}
