import { readFileSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Manifest } from "../domain/settings/manifest.ts";
import { parseYaml } from "../domain/util/yaml.ts";
import { isReadable } from "../sandbox/access.ts";
import { kindOf, readInside } from "./files.ts";
import { hashOf } from "./generated-files.ts";

const LAUNCHER = new URL("../../dist/runtime/start.mjs", import.meta.url);
export const USUAL_LAUNCHER = /^start(-\d+)?\.mjs$/;
const MARKS = /^\/\/ Starts this app:|\/\/ As delivered: |\.runEach\("seed"\)/m;
/** The launcher's copy of the manifest, and the hash that tells whether someone has edited it. */
const MANIFEST_COPY = /(?<=\bconst manifest = )(\{\r?\n[\s\S]*?\n\});?(?: \/\/ As delivered: (\w+))?/;

const hashOfManifest = (manifest: Manifest): string => hashOf(JSON.stringify(Manifest.parse(manifest)));
const copyOf = (manifest: Manifest): string =>
  `${JSON.stringify(manifest, null, 2)}; // As delivered: ${hashOfManifest(manifest)}`;

/** Whether a file is the script that a delivery wrote, under whatever name it now has. */
export function isLauncher(workspace: string, path: string): boolean {
  const file = join(workspace, path);
  return (
    /^[^/]+\.m?js$/.test(path) && kindOf(file) === "file" && isReadable(file) && MARKS.test(readFileSync(file, "utf8"))
  );
}

export async function findLauncher(workspace: string): Promise<string | undefined> {
  const found = (await readdir(workspace)).filter((name) => isLauncher(workspace, name));
  return found.find((name) => USUAL_LAUNCHER.test(name)) ?? found[0];
}

/** Writes the script that starts the app without Whetstone, from the manifest that QA ran. Returns its name. */
export async function writeLauncher(workspace: string, manifest: Manifest): Promise<string> {
  let name = "start.mjs";
  for (let count = 2; kindOf(join(workspace, name)) !== "none"; count++) name = `start-${count}.mjs`;
  await writeFile(join(workspace, name), (await launcherScript(manifest)).replace("start.mjs", name));
  return name;
}

export async function launcherScript(manifest: Manifest): Promise<string> {
  return (await readFile(LAUNCHER, "utf8")).replace('JSON.parse("{}");', () => copyOf(manifest));
}

/**
 * Brings a launcher's copy of the manifest up to date, and changes nothing else in it. Returns false if the copy is out
 * of date and stays so, because someone edited it. Version 0.1.0 wrote no hash, so its copy must be one of `earlier`.
 */
export async function updateLauncher(
  workspace: string,
  name: string,
  manifest: Manifest,
  earlier: () => Promise<Manifest[]>,
): Promise<boolean> {
  const script = (await readInside(workspace, name)) ?? "";
  const [, text = "", delivered] = MANIFEST_COPY.exec(script) ?? [];
  const [present, wanted] = [hashOfCopy(text), hashOfManifest(manifest)];
  if (present === wanted || delivered === wanted) return true;
  const known = delivered ? [delivered] : (await earlier()).map(hashOfManifest);
  if (!present || !known.includes(present)) return known.length > 0 && known.every((hash) => hash === wanted);
  await writeFile(
    join(workspace, name),
    script.replace(MANIFEST_COPY, () => copyOf(manifest)),
  );
  return true;
}

/** As YAML, the copy can still be read after a formatter has been at it. */
function hashOfCopy(text: string): string | undefined {
  try {
    return hashOfManifest(parseYaml(text, Manifest, "manifest"));
  } catch {
    return undefined;
  }
}
