import { isUtf8 } from "node:buffer";
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { someOf } from "../../domain/util/text.ts";
import { paragraphs } from "../../domain/views/documents.ts";

const MOST_BYTES = 40_000;
/** A larger file is more likely a lock file or a library than code to build on. */
const LARGEST_FILE = 8000;
const MOST_NAMES = 100;

/** The files' text, so that the generator spends no turns on reading them. The smallest are chosen, and the rest named. */
export function filesText(folder: string, paths: string[], mostBytes = MOST_BYTES): string {
  let room = Math.min(mostBytes, MOST_BYTES);
  const shown = new Map<string, string>();
  const files = paths.flatMap((path) => {
    // A link may lead out of the workspace.
    const stats = lstatSync(join(folder, path), { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= LARGEST_FILE ? { path, size: stats.size } : [];
  });
  for (const { path } of files.sort((first, second) => first.size - second.size)) {
    const bytes = readFileSync(join(folder, path));
    if (!isUtf8(bytes) || bytes.includes(0)) continue;
    const text = `<file path=${JSON.stringify(path)}>\n${bytes}</file>`;
    room -= Buffer.byteLength(text);
    if (room < 0) break;
    shown.set(path, text);
  }
  const others = paths.filter((path) => !shown.has(path));
  return paragraphs(
    ...paths.map((path) => shown.get(path)),
    others.length > 0 && `Not shown: ${someOf(others, MOST_NAMES)}`,
  );
}
