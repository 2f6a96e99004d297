import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { guessManifests, isStaticSite, workspaceAround } from "../../app/detect/detect.ts";
import type { Guess } from "../../app/detect/guess.ts";
import { firstThatStarts, type Guessing } from "../../app/guessed-app.ts";
import { foldersIn, install } from "../../app/installation.ts";
import { encodedPath } from "../../app/managed-app.ts";
import type { AppHost } from "../../app/services.ts";
import { staticSite } from "../../app/static-site.ts";
import type { AppSource } from "../../domain/ports/app.ts";
import { MANIFEST_FILE, StartPath } from "../../domain/settings/manifest.ts";
import { projectOf, type Target } from "../../domain/settings/target.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { mirror, remove } from "../../workspace/files.ts";

const hasManifest = (folder: string): boolean => existsSync(join(folder, MANIFEST_FILE));

function guessesFor(target: Target, code: string): Guess[] {
  const shownAs = projectOf(target);
  return guessManifests(code, { focus: relative(shownAs, target.location) || ".", shownAs, path: target.path });
}

/** A folder as a target. Throws a `UsageError`, before anything is copied, if there is no telling how it starts. */
export function folderTarget(location: string, path?: string): Target {
  const problem = path === undefined ? undefined : StartPath.safeParse(path).error?.issues[0];
  if (problem) throw new UsageError(`--path ${problem.message}.`);
  const target = { location, ...(path && { path }) };
  if (hasManifest(location) || isStaticSite(location)) return target;
  const workspace = workspaceAround(location);
  const whole = { ...target, ...(workspace && { workspace }) };
  if (!hasManifest(projectOf(whole))) guessesFor(whole, projectOf(whole));
  return whole;
}

export interface FolderParts {
  /** Holds the copy of a folder. One that is already there is used, so that a resume tests the same code. */
  snapshot: string;
  scratch: string;
  capacity: number;
  tools(): Promise<{ git: string; host: AppHost }>;
  browser: Guessing["browser"];
  /** Tells the user how a folder with no manifest is started. */
  say(text: string): void;
  /** Told the text of the manifest with which such a folder did start. */
  onStarted?(manifest: string): void;
}

/** Readies the copy of a folder: by its manifest, as the files that it is, or as its files suggest. */
export async function folderApp(target: Target, parts: FolderParts): Promise<AppSource> {
  const { snapshot, scratch, capacity, browser, say } = parts;
  if (!hasManifest(snapshot) && isStaticSite(join(snapshot, relative(projectOf(target), target.location))))
    return startingAt(staticSite(snapshot, capacity), target.path);
  const { host } = await parts.tools();
  const installWith = async (manifest?: string): Promise<AppSource> => {
    const folder = join(scratch, "installed");
    const { code } = foldersIn(folder);
    await remove(folder);
    await mirror(snapshot, code);
    if (manifest) {
      // It may be a link that leads nowhere yet.
      await remove(join(code, MANIFEST_FILE));
      await writeFile(join(code, MANIFEST_FILE), manifest);
    }
    return install(host, folder, capacity);
  };
  if (hasManifest(snapshot)) return startingAt(await installWith(), target.path);
  const { guess, source } = await firstThatStarts(guessesFor(target, snapshot), {
    folder: projectOf(target),
    install: installWith,
    given: Object.keys(host.environment),
    browser,
    say,
  });
  parts.onStarted?.(guess.manifest);
  return source;
}

function startingAt(source: AppSource, path: string | undefined): AppSource {
  if (!path) return source;
  return {
    ...source,
    async launch() {
      const app = await source.launch();
      return { ...app, url: new URL(app.url).origin + encodedPath(path) };
    },
  };
}
