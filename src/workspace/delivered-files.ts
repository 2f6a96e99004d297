import { existsSync, lstatSync, readdirSync } from "node:fs";
import { mkdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Manifest } from "../domain/settings/manifest.ts";
import { isInside } from "../sandbox/mounts.ts";
import { readInside } from "./files.ts";

// The harness adds files to a folder that an agent controlled. It never replaces one of the app's own, and never
// writes through a link.

const LAUNCHER = new URL("../../dist/runtime/start.mjs", import.meta.url);
const LAUNCHER_MARK = "// Starts this app:";
/** Marks the tests' folder as the harness's, and lists the files that it wrote there. */
const GENERATED_LIST = ".generated";

/** A restore takes the list away with the tests, and leaves these. */
const LEFT_BY_TESTING = ["node_modules", "test-results", "playwright-report"];

/** Whether a path is of the kind that the harness writes on delivery. */
export function isDelivered(workspace: string, path: string): boolean {
  const [top = ""] = path.split("/");
  return (
    /^start(-\d+)?\.mjs$/.test(path) || (/^e2e(-\d+)?$/.test(top) && existsSync(join(workspace, top, GENERATED_LIST)))
  );
}

function launcherName(workspace: string): Promise<string> {
  const isOwn = async (name: string): Promise<boolean> =>
    kindOf(join(workspace, name)) === "file" && Boolean((await readInside(workspace, name))?.startsWith(LAUNCHER_MARK));
  return ownOrFreeName(workspace, (suffix) => `start${suffix}.mjs`, isOwn);
}

/** Whether this is an app that Whetstone has delivered before. */
export async function hasLauncher(workspace: string): Promise<boolean> {
  return kindOf(join(workspace, await launcherName(workspace))) === "file";
}

/** Writes the script that starts the app without Whetstone, from the manifest that QA ran. Returns its name. */
export async function writeLauncher(workspace: string, manifest: Manifest): Promise<string> {
  const name = await launcherName(workspace);
  const script = (await readFile(LAUNCHER, "utf8"))
    .replace("start.mjs", name)
    .replace('JSON.parse("{}")', () => JSON.stringify(manifest, null, 2));
  await writeFile(join(workspace, name), script);
  return name;
}

/** Replaces the files that an earlier delivery put in the tests' folder, and leaves any others there alone. */
export async function writeTests(
  workspace: string,
  filesFor: (folder: string) => Promise<Map<string, string>>,
): Promise<void> {
  const isOwn = async (name: string): Promise<boolean> =>
    kindOf(join(workspace, name)) === "folder" &&
    (kindOf(join(workspace, name, GENERATED_LIST)) === "file" ||
      readdirSync(join(workspace, name)).every((each) => LEFT_BY_TESTING.includes(each)));
  const name = await ownOrFreeName(workspace, (suffix) => `e2e${suffix}`, isOwn);
  const folder = join(workspace, name);
  const files = await filesFor(name);
  const earlier = ((await readInside(workspace, join(name, GENERATED_LIST))) ?? "").split("\n").filter(Boolean);
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, GENERATED_LIST), `${[...files.keys()].join("\n")}\n`);

  for (const path of new Set([...earlier, ...files.keys()])) {
    const file = join(folder, path);
    if (!isInside(folder, file) || !(await liesWhereItSays(dirname(file))) || kindOf(file) === "folder") continue;
    await rm(file, { force: true });
    const text = files.get(path);
    if (text === undefined) continue;
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  }
}

/** Makes sure that the README gives the command. */
export async function completeReadme(workspace: string, heading: string, command: string): Promise<void> {
  const kind = kindOf(join(workspace, "README.md"));
  const text = kind === "file" ? await readInside(workspace, "README.md") : kind === "none" ? heading : undefined;
  if (text === undefined || text.includes(command)) return;
  const section = `## Run it\n\n\`\`\`sh\n${command}\n\`\`\`\n\nThis installs what the app needs, starts it and prints its address. Your data is kept in \`.data/\`.`;
  await writeFile(join(workspace, "README.md"), `${text.trimEnd()}\n\n${section}\n`);
}

async function ownOrFreeName(
  workspace: string,
  nameWith: (suffix: string) => string,
  isOwn: (name: string) => Promise<boolean>,
): Promise<string> {
  for (let count = 1; ; count++) {
    const name = nameWith(count > 1 ? `-${count}` : "");
    if (kindOf(join(workspace, name)) === "none" || (await isOwn(name))) return name;
  }
}

async function liesWhereItSays(folder: string): Promise<boolean> {
  if (kindOf(folder) === "none") return liesWhereItSays(dirname(folder));
  return kindOf(folder) === "folder" && (await realpath(folder)) === folder;
}

function kindOf(path: string): "none" | "file" | "folder" | "other" {
  try {
    const stats = lstatSync(path);
    return stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other";
  } catch {
    return "none";
  }
}
