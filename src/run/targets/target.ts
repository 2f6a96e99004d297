import { existsSync, realpathSync, statSync } from "node:fs";
import { cp, mkdir, rename } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import type { Copies } from "../../app/clean-copies.ts";
import { isStaticSite } from "../../app/detect/detect.ts";
import { remoteApp } from "../../app/remote-app.ts";
import { copySite } from "../../app/static-site.ts";
import type { AppSource } from "../../domain/ports/app.ts";
import { MANIFEST_FILE } from "../../domain/settings/manifest.ts";
import { isUrl, projectOf, type Target } from "../../domain/settings/target.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { Checkpoints } from "../../workspace/checkpoints.ts";
import { remove } from "../../workspace/files.ts";
import { hasPrivateName } from "../../workspace/private-files.ts";
import { type Invocation, storeFolder } from "../store/store.ts";
import { type FolderParts, folderApp, folderTarget } from "./folder-app.ts";

const SLOW_COPY_MS = 5000;

/** Checks what the user typed for URL|DIR, and gives it in full. */
export function resolveTarget({ cwd }: Invocation, given: Target): Target {
  if (isUrl(given)) {
    if (!URL.canParse(given.location)) throw new UsageError(`${given.location} is not a valid URL.`);
    if (new URL(given.location).password)
      throw new UsageError("The URL holds a password, which would end up in logs. Remove it.");
    if (given.path) throw new UsageError("--path is for a folder. Put the path in the URL.");
    return given;
  }
  const folder = resolve(cwd, given.location);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(
      `${given.location} is not a folder. Give an app's folder, or a URL that starts with http:// or https://.`,
    );
  }
  if (given.reset)
    throw new UsageError("--reset is for a URL. A folder runs from a copy, which has fresh data for each check.");
  return folderTarget(realpathSync(folder), given.path);
}

/** Whether trying the target means running its commands, which takes git and the sandbox. */
export function runsCommands(target: Target): boolean {
  return !isUrl(target) && (existsSync(join(projectOf(target), MANIFEST_FILE)) || !isStaticSite(target.location));
}

export interface TargetParts extends FolderParts {
  invocation: Invocation;
}

/** Someone's app as QA sees it. A folder is only ever read, once. */
export function copiesOfTarget(target: Target, parts: TargetParts): Copies {
  const { invocation, snapshot, scratch } = parts;
  let source: Promise<AppSource> | undefined;
  let copied: Promise<void> | undefined;
  let readable: Promise<string> | undefined;
  const takeSnapshot = (): Promise<void> => (copied ??= sayingIfSlow(copyCode()));

  function sayingIfSlow(copying: Promise<void>): Promise<void> {
    const timer = setTimeout(() => parts.say(`Still copying ${projectOf(target)}.`), SLOW_COPY_MS);
    return copying.finally(() => clearTimeout(timer));
  }

  /** The app may need an unignored `.env` or database to run, but no model needs to read one. */
  async function withoutPrivateFiles(): Promise<string> {
    await takeSnapshot();
    const folder = join(scratch, "readable");
    const filter = (path: string): boolean => !hasPrivateName(relative(snapshot, path));
    await cp(snapshot, folder, { recursive: true, verbatimSymlinks: true, filter });
    return folder;
  }

  async function copyCode(): Promise<void> {
    if (existsSync(snapshot)) return;
    const draft = join(scratch, "snapshot");
    await remove(draft);
    await mkdir(draft, { recursive: true });
    if (runsCommands(target)) {
      // As in a build, ignored files stay behind: a .env could point the copy at real data.
      const checkpoints = await Checkpoints.open((await parts.tools()).git, join(scratch, "git"), projectOf(target));
      await checkpoints.extract(await checkpoints.save(), draft);
    } else if (!isUrl(target)) {
      await copySite(target.location, draft, storeFolder(invocation));
    }
    await rename(draft, snapshot);
  }

  async function open(): Promise<AppSource> {
    if (isUrl(target)) return remoteApp(target, invocation);
    await takeSnapshot();
    return folderApp(target, parts);
  }

  return {
    codeOf: () => (readable ??= withoutPrivateFiles()),
    sourceOf: () => (source ??= open()),
    keepOnly: async () => {},
    runTests: () => Promise.reject(new Error("Only a change has tests to run.")),
  };
}
