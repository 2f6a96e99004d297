import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../domain/util/errors.ts";

const MOST_FILES = 500;
const MOST_BYTES = 200_000_000;

export interface Assets {
  folder: string;
  files: string[];
}

/** In the exchange, which every role can read and none can write. */
export const assetsFolder = (runDir: string): string => join(runDir, "exchange", "assets");

/** The files that `--assets` hands to the roles. Dot files and links stay behind: the model will read what is here. */
export function findAssets(folder: string): Assets {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`--assets names ${folder}, which is not a folder.`);
  const files: string[] = [];
  let bytes = 0;
  const walk = (inside: string): void => {
    for (const entry of readdirSync(join(folder, inside), { withFileTypes: true })) {
      const path = join(inside, entry.name);
      if (entry.name.startsWith(".")) continue;
      if (entry.isDirectory()) walk(path);
      if (!entry.isFile()) continue;
      bytes += statSync(join(folder, path)).size;
      if (files.push(path) > MOST_FILES || bytes > MOST_BYTES) {
        throw new UsageError(
          `${folder} is over the limit for --assets: ${MOST_FILES} files and ${MOST_BYTES / 1e6} MB.`,
        );
      }
    }
  };
  walk("");
  if (files.length === 0) throw new UsageError(`--assets names ${folder}, which holds no files.`);
  return { folder, files };
}

export function keepAssets({ folder, files }: Assets, runDir: string): void {
  for (const file of files) cpSync(join(folder, file), join(assetsFolder(runDir), file));
}

export function listAssets(kept: string): string {
  return [`In ${kept}:`, ...findAssets(kept).files.map((file) => `- ${file}`)].join("\n");
}
