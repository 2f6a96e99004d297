import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { guessManifests } from "../app/detect/detect.ts";
import { firstThatStarts } from "../app/guessed-app.ts";
import type { Repository } from "../domain/qa/repository.ts";
import { MANIFEST_FILE } from "../domain/settings/manifest.ts";
import { AppFailure, UsageError } from "../domain/util/errors.ts";
import { kindOf, remove } from "../workspace/files.ts";
import { whileWriting } from "../workspace/user-changes.ts";
import type { BuildContext } from "./context.ts";

export const Guessed = z.object({ checkpoint: z.string().optional(), failure: z.string().optional() });
export type Guessed = z.infer<typeof Guessed>;

/**
 * Gives a repository that has no manifest one that its files suggest, with no model. Returns the checkpoint that
 * starts, or else why none did, with no manifest left in the workspace.
 */
export async function guessManifest(
  { workspace, testBed, journal }: BuildContext,
  { base, focus }: Repository,
): Promise<Guessed> {
  const file = join(workspace.dir, MANIFEST_FILE);
  // One that is there was written by the generator or the user before a pause.
  if (kindOf(file) !== "none") return {};
  let checkpoint = base;
  const install = async (manifest: string) => {
    await whileWriting(workspace, () => writeFile(file, manifest));
    checkpoint = await workspace.checkpoints.save();
    return testBed.copies.sourceOf(checkpoint);
  };
  try {
    await firstThatStarts(guessManifests(await testBed.copies.codeOf(base), { focus: focus || "." }), {
      install,
      folder: ".",
      given: Object.keys(workspace.host.environment),
      browser: testBed.browser,
      say: (text) => journal.append({ type: "warned", text }),
    });
    return { checkpoint };
  } catch (error) {
    if (error instanceof UsageError && checkpoint === base) return {};
    await whileWriting(workspace, () => remove(file));
    if (error instanceof AppFailure) return { failure: error.message };
    throw error;
  }
}
