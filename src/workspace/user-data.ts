import { lstatSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, join, relative } from "node:path";
import type { History } from "../domain/state/history.ts";
import { isInside } from "../sandbox/mounts.ts";
import { DELIVERED_DATA, filesUnder, isDependencyFolder } from "./files.ts";
import { isWithin, parentsOf } from "./paths.ts";

// What the user's own running of the app leaves in the workspace, as opposed to their edits of its code.

const DATABASE = /\.(db|db3|sqlite\d?|duckdb|rdb)([-.](wal|shm|journal|bak|backup|old))?$/i;
const DATA_FOLDER = /(^|\/)\.data([-_.][^/]*)?(\/|$)/;
const SETTINGS = /(^|\/)\.env(?!.*\.(example|sample|template|dist)$)(\.[^/]+)?$/;
const OUTPUT = /\.log$|(^|\/)nohup\.out$/;
const UPLOAD = /(^|\/)(uploads?|attachments|backups?)\//i;
const CODE = /\.([cm]?[jt]sx?|py|rb|go|rs|php|java|vue|svelte|html|s?css)$/;
/** An install makes these anew, and must be free to delete them. */
const BUILT =
  /(^|\/)(dist|build|out|target|coverage|test-results|playwright-report|[^/]+\.egg-info|\.(next|nuxt|output|svelte-kit|vite|turbo|parcel-cache|husky))\/|\.tsbuildinfo$/;
const PLACEHOLDER = /(^|\/)\.(gitkeep|keep|gitignore)$/;

/** Whether a file that git does not ignore holds data all the same. `isNew` is false for one that the app came with. */
export function looksLikeData(file: string, isNew: boolean): boolean {
  if ([DATABASE, DATA_FOLDER, SETTINGS, OUTPUT].some((kind) => kind.test(file))) return true;
  return isNew && UPLOAD.test(file) && !CODE.test(file) && !PLACEHOLDER.test(file);
}

/** The files in which SQLite holds a database's latest changes. */
export function sidecarsOf(path: string): string[] {
  return DATABASE.test(path) ? ["-wal", "-shm", "-journal"].map((ending) => path + ending) : [];
}

/** The folders at the top of the workspace that the launcher was given as `DATA_DIR`. It marks each as ignored. */
export function dataFoldersIn(workspace: string): string[] {
  const isMarked = (name: string): boolean => {
    const mark = join(workspace, name, ".gitignore");
    try {
      const stats = lstatSync(mark);
      return stats.isFile() && stats.size === 2 && readFileSync(mark, "utf8") === "*\n";
    } catch {
      return false;
    }
  };
  return readdirSync(workspace, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && isMarked(entry.name) && !isDependencyFolder(join(workspace, entry.name)))
    .map(({ name }) => name);
}

export function userDataOf({ workspace }: History): string[] {
  return workspace.userData.map(({ bytes }) => Buffer.from(bytes).toString());
}

export interface Files {
  workspace: string;
  /** The user's data as it was last found. */
  known: string[];
  /** All files apart from that, and those of them that a checkpoint holds. */
  all: string[];
  kept: string[];
  /** The files that the user has added or changed, among those that a checkpoint holds. */
  edited: { path: string; isNew: boolean }[];
  /** When an agent could last write here. */
  since: number;
  /** Whether agents are kept out of data folders, so that whatever one holds is the user's. */
  isConfined: boolean;
}

/** The paths of the user's data: whole folders where these hold no code, so that what is added later is covered too. */
export function findUserData({ workspace, known, all, kept, edited, since, isConfined }: Files): string[] {
  const statsOf = (path: string) => lstatSync(join(workspace, path), { throwIfNoEntry: false });
  const unignored = edited.filter(({ path, isNew }) => looksLikeData(path, isNew)).map(({ path }) => path);
  const isData = isWithin([...known, ...unignored]);
  const codeFolders = new Set(kept.filter((file) => !isData(file) && !PLACEHOLDER.test(file)).flatMap(parentsOf));
  const ownFolders = (file: string): string[] => parentsOf(file).filter((folder) => !codeFolders.has(folder));
  // Unlike the time of modification, this one is set by a move or a copy too.
  const isTouched = (path: string): boolean => (statsOf(path)?.ctimeMs ?? 0) > since;

  const isKept = isWithin(kept);
  const ignored = all
    .filter((file) => !isKept(file) && (!BUILT.test(file) || looksLikeData(file, true)))
    .filter((file) => [file, ...ownFolders(file)].some(isTouched));
  const found = [...unignored, ...ignored].map((file) => (SETTINGS.test(file) ? file : (ownFolders(file)[0] ?? file)));

  const holdsData = (path: string): boolean => {
    if (!statsOf(path)?.isDirectory()) return isConfined || isTouched(path);
    if (isConfined) return readdirSync(join(workspace, path)).length > 0;
    return filesUnder(workspace, path).some((file) => isTouched(file) || isTouched(path));
  };
  const paths = [...known, ...found, ...[DELIVERED_DATA, ...dataFoldersIn(workspace)].filter(holdsData)];
  const present = new Set([...paths, ...paths.flatMap(sidecarsOf)].filter(statsOf));
  const targets = [...present].flatMap((path) => targetInside(workspace, path) ?? []);
  const wanted = new Set([...present, ...targets.filter((path) => !codeFolders.has(path) && !isKept(path))]);
  return [...wanted].filter((path) => !parentsOf(path).some((folder) => wanted.has(folder))).sort();
}

/** Where a link leads, if that is in the workspace too. */
function targetInside(workspace: string, path: string): string | undefined {
  try {
    const real = realpathSync(join(workspace, path));
    const target = relative(workspace, real);
    return target && isInside(workspace, real) && basename(target) !== ".git" ? target : undefined;
  } catch {
    return undefined;
  }
}
