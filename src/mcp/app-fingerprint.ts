import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isUrl, projectOf, type Target } from "../domain/settings/target.ts";
import { requireGit } from "../run/preflight/git.ts";
import type { Invocation } from "../run/store/store.ts";
import { runsCommands } from "../run/targets/target.ts";
import { isReadable } from "../sandbox/access.ts";
import { Checkpoints } from "../workspace/checkpoints.ts";
import { isDependencyFolder } from "../workspace/files.ts";

/** A text that changes whenever a new copy of the app would differ from the last. `store` is a folder to work in. */
export async function fingerprintOfApp(target: Target, invocation: Invocation, store: string): Promise<string> {
  if (isUrl(target)) return "";
  // What a dev server logs or stores beside the code is ignored by git, and so is no edit.
  if (runsCommands(target))
    return (await Checkpoints.open(await requireGit(invocation), store, projectOf(target))).save();
  return createHash("sha256").update(stampsIn(target.location).join("\n")).digest("hex");
}

function stampsIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith("."))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && !isDependencyFolder(path) && isReadable(path)) return stampsIn(path);
      const stats = statSync(path, { throwIfNoEntry: false, bigint: true });
      return `${path} ${stats?.size} ${stats?.ctimeNs}`;
    });
}
