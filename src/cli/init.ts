import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { requireFrontPage } from "../app/guessed-app.ts";
import { MANIFEST_FILE } from "../domain/settings/manifest.ts";
import { isUrl, projectOf } from "../domain/settings/target.ts";
import { UsageError } from "../domain/util/errors.ts";
import { readAppSettings } from "../run/input/app-settings.ts";
import { loadSettings } from "../run/input/settings.ts";
import { withTarget } from "../run/targets/open-target.ts";
import { resolveTarget, runsCommands } from "../run/targets/target.ts";
import { type Flags, invocation, settingsIn, stopSignal } from "./flags.ts";
import { plain, printJson, say } from "./output/terminal.ts";

/** Writes the manifest with which a copy of the project starts. One that is there already is only tried. */
export async function init(location = ".", flags: Flags): Promise<void> {
  if (isUrl({ location })) throw new UsageError("init takes a project's folder. An app at a URL needs no manifest.");
  const target = resolveTarget(invocation(), { location, path: flags.path });
  const settings = loadSettings(invocation(), settingsIn(flags), flags.config);
  const app = await readAppSettings(settings, target);
  for (const warning of app.warnings) say(warning);
  let manifest: string | undefined;
  const options = { ...invocation(), settings, app, signal: stopSignal() };
  await withTarget(target, { ...options, onStarted: (text) => (manifest = text) }, async (_, source) => {
    if (manifest) return;
    const running = await source.launch();
    await requireFrontPage(running).finally(() => running.stop());
  });
  const file = runsCommands(target) ? join(projectOf(target), MANIFEST_FILE) : undefined;
  if (file && manifest) {
    // One that git ignores was not in the copy.
    await writeFile(file, manifest, { flag: "wx" }).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "EEXIST" ? new UsageError(`${file} is in the way, and was left as it is.`) : error;
    });
  }
  if (flags.json) return printJson({ file: file ?? null, written: manifest !== undefined });
  if (manifest) console.log(plain(`\n${manifest}\nThe app starts with this, so it is now in ${file}.`));
  else if (file) console.log(plain(`${file} is there already, and the app starts with it.`));
  else console.log("This folder is served as the files that it is, so it needs no manifest.");
}
