import { basename } from "node:path";
import type { GeneratedFiles } from "../workspace/generated-files.ts";
import { runtimeFiles, SUPPORT } from "./export.ts";

/** Where the runtime goes if the one in support/ must stay. Playwright's settings leave all of support/ uncompiled. */
export const LATEST_SUPPORT = `${SUPPORT}/latest`;

/**
 * Renews the runtime of tests that were delivered before, unless its owner has changed it. Says whether support/ now
 * runs every kind of step. The runtime of version 0.1.0 is many files with no hashes, so it counts as changed.
 */
export async function renewRuntime(generated: GeneratedFiles, isJoined: boolean): Promise<boolean> {
  const files = await runtimeFiles(SUPPORT, isJoined);
  const [[bundle = "", text = ""] = []] = files;
  if (!(await generated.read(`${SUPPORT}/index.js`))?.includes(`${basename(bundle)}"`)) return false;
  if (generated.wrote(bundle, text) || (await generated.read(bundle)) === text) return true;
  if ((await generated.standingOf(bundle)) !== "untouched") return false;
  for (const [path, text] of files) await generated.update(path, text);
  return generated.wrote(bundle, text);
}
