import { closeSync, type Dirent, openSync, readdirSync, readSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { outermostModules, partsOfInstall, partsOfProgram } from "./installs.ts";
import { resolveLinks } from "./links.ts";

/** What some programs need in order to run. */
export interface Needs {
  /** Files and folders, by their real paths. */
  paths: Set<string>;
  /** The symbolic links that lead to them. */
  links: Set<string>;
}

export interface Wanted {
  /** Folders whose every program should run. */
  folders: string[];
  programs: string[];
  /** Files and folders that are needed as they are. */
  data: string[];
  /** Whether a real path must not be shown, whoever needs it. */
  isRefused(path: string): boolean;
  /** Whether a real path is shown anyway, along with all that it needs. */
  isSystem(path: string): boolean;
}

/** Follows each program through its links to its install, and from a script to its interpreter. */
export function needsOf({ folders, programs, data, isRefused, isSystem }: Wanted): Needs {
  const needs: Needs = { paths: new Set(), links: new Set() };
  const seen = new Set<string>();
  const isNew = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key));

  function reach(path: string): string | undefined {
    const found = resolveLinks(path);
    if (!found || isRefused(found.real)) return undefined;
    for (const link of found.links) needs.links.add(link);
    return found.real;
  }

  function addPart(path: string): void {
    const real = isNew(`part ${path}`) ? reach(path) : undefined;
    if (!real) return;
    needs.paths.add(real);
    if (basename(real) === "bin") addFolder(real);
  }

  function addFolder(path: string): void {
    // Whoever installs packages in a project decides where these links lead, so they are not followed out of it.
    const modules = outermostModules(path);
    if (modules) {
      if (resolveLinks(modules)?.links.every((link) => basename(link) !== "node_modules")) addPart(modules);
      return;
    }
    const real = reach(path);
    if (!real || !isNew(`folder ${real}`)) return;
    const isShown = isSystem(real);
    if (!isShown) partsOfInstall(real).forEach(addPart);
    for (const entry of entriesOf(real)) {
      if (entry.isSymbolicLink()) addProgram(join(real, entry.name));
      else if (!isShown && entry.isFile()) addInterpreter(join(real, entry.name));
    }
  }

  function addProgram(path: string): void {
    const real = isNew(`program ${path}`) && isProgram(path) ? reach(path) : undefined;
    if (!real || isSystem(real)) return;
    partsOfProgram(real).forEach(addPart);
    if (!outermostModules(real)) addInterpreter(real);
  }

  function addInterpreter(script: string): void {
    const interpreter = /^#!\s*(\/\S+)/.exec(firstBytes(script))?.[1];
    if (!interpreter || !isProgram(interpreter)) return;
    addProgram(interpreter);
    // A virtual environment's Python is a link, and takes its packages from beside the link.
    if (/\/bin\/python[\d.]*$/.test(interpreter)) addFolder(join(interpreter, ".."));
  }

  folders.forEach(addFolder);
  programs.forEach(addProgram);
  data.forEach(addPart);
  return needs;
}

/** Nothing, for a file or a folder that this user may not list. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function isProgram(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isFile() && (stats.mode & 0o111) !== 0;
  } catch {
    return false;
  }
}

function firstBytes(file: string): string {
  const start = Buffer.alloc(256);
  try {
    const handle = openSync(file, "r");
    readSync(handle, start);
    closeSync(handle);
  } catch {}
  return start.toString();
}
