import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Listed } from "../../domain/views/types.ts";

/** The files of one kind under a folder that may not exist yet, oldest first. */
export function filesIn(folder: string, extension: string): Listed[] {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  return names
    .filter((name) => name.endsWith(extension))
    .map((name) => ({ name, stats: statSync(join(folder, name)) }))
    .sort((first, second) => first.stats.birthtimeMs - second.stats.birthtimeMs)
    .map(({ name, stats }) => ({ name, size: stats.size }));
}

const PICTURE_TYPES = new Map(Object.entries({ jpg: "jpeg", jpeg: "jpeg", png: "png", webp: "webp", gif: "gif" }));

/** Where a picture of a run lies, and its media type. Nothing for a name that is not a plain picture's. */
export function pictureAt(runDir: string, name: string): { file: string; type: string } | undefined {
  const type = PICTURE_TYPES.get(/^[\w-]+\.(\w+)$/.exec(name)?.[1] ?? "");
  return type ? { file: join(runDir, "pictures", name), type: `image/${type}` } : undefined;
}
