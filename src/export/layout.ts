import { readdirSync } from "node:fs";
import { join, posix } from "node:path";
import type { Manifest } from "../domain/settings/manifest.ts";
import { kindOf, readInside } from "../workspace/files.ts";
import { freeTestsFolder, GENERATED_LIST, type GeneratedFiles } from "../workspace/generated-files.ts";

/** Where in a project its exported tests lie, and what runs them. */
export interface Layout {
  folder: string;
  /** The project's own Playwright runs them, so they bring no settings and need no package. */
  isJoined: boolean;
  /** Ends the name of each test's file. */
  suffix: ".spec.js" | ".e2e.js";
}

/** Holds the tests inside a folder that is the project's own. */
const SUBFOLDER = "whetstone";
export const JOINED_RUNTIME = "support/runtime.cjs";
export const DEEPEST_FOLDER = 4;

const CONFIG = /^playwright\.config\.[cm]?[jt]s$/;
/** By default these take any `.spec.js` in the project for one of their own, and would fail on it. */
const UNIT_TEST_RUNNERS = /"(vitest|jest|react-scripts)"\s*:/;

export function layoutOf(folder: string, { paths }: GeneratedFiles): Layout {
  const suffix = paths.some((path) => path.endsWith(".e2e.js")) ? ".e2e.js" : ".spec.js";
  return { folder, isJoined: paths.includes(JOINED_RUNTIME), suffix };
}

/** The layout of a project's first tests: in `folder` if one is given, else among its own Playwright tests, else in `e2e`. */
export async function newLayout(root: string, manifest?: Manifest, folder?: string): Promise<Layout> {
  const theirs = await playwrightFolder(root, manifest);
  const chosen =
    folder ??
    (theirs === undefined || theirs === "."
      ? freeTestsFolder(root)
      : freeTestsFolder(root, posix.join(theirs, SUBFOLDER)));
  const isJoined =
    theirs !== undefined && !posix.relative(`/root/${theirs}`, posix.join("/root", chosen)).startsWith("..");
  const isClaimed = !isJoined && UNIT_TEST_RUNNERS.test((await readInside(root, "package.json")) ?? "");
  return { folder: chosen, isJoined, suffix: isClaimed ? ".e2e.js" : ".spec.js" };
}

/** Where `whetstone export` writes. A folder that holds the project's own files gets one for the tests inside it. */
export async function folderForExport(root: string, manifest?: Manifest, wanted?: string): Promise<string> {
  const holdsOnlyOurs = (folder: string): boolean => {
    const names = kindOf(join(root, folder)) === "folder" ? readdirSync(join(root, folder)) : [];
    return names.includes(GENERATED_LIST) || names.every((name) => name === "checks" || name.startsWith("."));
  };
  const theirs = await playwrightFolder(root, manifest);
  const folder = wanted ?? (theirs === undefined || theirs === "." ? "e2e" : theirs);
  const holdsApp = /^[./]+$/.test(folder);
  return folder !== theirs && !holdsApp && holdsOnlyOurs(folder) ? folder : posix.join(folder, SUBFOLDER);
}

/** The folder in which the project's own Playwright runs every `.spec.js`, if its settings say so plainly. */
async function playwrightFolder(root: string, manifest?: Manifest): Promise<string | undefined> {
  for (const dir of new Set([".", ...Object.values(manifest?.services ?? {}).map((service) => service.dir)])) {
    const name = kindOf(join(root, dir)) === "folder" && readdirSync(join(root, dir)).find((each) => CONFIG.test(each));
    const testDir = name ? testDirIn((await readInside(root, join(dir, name))) ?? "") : undefined;
    const folder = testDir === undefined ? undefined : posix.join(dir, testDir, ".").replace(/\/$/, "");
    if (folder && !folder.startsWith("..") && folder.split("/").length < DEEPEST_FOLDER) return folder;
  }
  return undefined;
}

/** The settings are read and never run, since they are code. */
function testDirIn(config: string): string | undefined {
  const code = config.replace(/^\s*(\/\/|\/?\*).*/gm, "");
  const patterns = [...code.matchAll(/\btestMatch\b(.*)/g)].map(([, pattern = ""]) => pattern);
  if (!patterns.every((pattern) => /setup|teardown|\*\*\/\*\.spec\.js/i.test(pattern))) return undefined;
  const folders = [
    ...code.matchAll(/\btestDir\b(?:\s*:\s*(?:[\w.]+\([\w.]+,\s*)?(["'`])([^"'`$]*)\1\s*\)?\s*[,}\n])?/g),
  ];
  return folders.length === 0 ? "." : folders.length === 1 ? folders[0]?.[2] : undefined;
}
