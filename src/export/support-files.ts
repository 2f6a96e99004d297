import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import { z } from "zod";

const PACKAGE = new URL("../../", import.meta.url);
const ENTRIES = ["export/runtime/fixtures.js", "browser/engine/chromium.js"];
const IMPORT = /^(?:import|export) (?:[^;"]*? from )?"([^"]+)";$|\bimport\("([^"]+)"\)/gm;

const Versions = z.record(z.string(), z.string());
const Package = z.object({ dependencies: Versions, devDependencies: Versions });

export const packageFile = (path: string): Promise<string> => readFile(new URL(path, PACKAGE), "utf8");

/** The compiled modules that the tests run on, by their path under dist/, and the packages that these import. */
export async function supportModules(): Promise<{ modules: Map<string, string>; packages: Set<string> }> {
  const modules = new Map<string, string>();
  const packages = new Set<string>();
  const paths = new Set(ENTRIES);
  for (const path of paths) {
    const text = await packageFile(`dist/${path}`);
    modules.set(path, text);
    for (const [, fixed, late] of text.matchAll(IMPORT)) {
      const name = fixed ?? late ?? "";
      if (name.startsWith(".")) paths.add(posix.join(posix.dirname(path), name));
      else if (!name.startsWith("node:")) packages.add(name);
    }
  }
  return { modules, packages };
}

/** The versions that Whetstone itself runs on. */
export async function versionsOf(packages: Iterable<string>): Promise<Record<string, string>> {
  const { dependencies, devDependencies } = Package.parse(JSON.parse(await packageFile("package.json")));
  const versions = [...packages].sort().map((name) => [name, dependencies[name] ?? devDependencies[name]]);
  return Versions.parse(Object.fromEntries(versions));
}
