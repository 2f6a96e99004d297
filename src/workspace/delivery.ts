import { lstat, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Manifest } from "../domain/manifest.ts";
import { readInside } from "./files.ts";

const LAUNCHER = new URL("../../runtime/start.mjs", import.meta.url);
const LAUNCHER_MARK = "// Starts this app:";

/** Writes the script that starts the app without Whetstone, from the manifest that QA ran. Returns its name. */
export async function writeLauncher(workspace: string, manifest: Manifest): Promise<string> {
  const name = await ownOrFreeName(workspace, "start", ".mjs");
  const script = (await readFile(LAUNCHER, "utf8"))
    .replace("start.mjs", name)
    .replace('JSON.parse("{}")', () => JSON.stringify(manifest, null, 2));
  await writeFile(join(workspace, name), script);
  return name;
}

/** Makes sure that the README gives the command. */
export async function completeReadme(workspace: string, heading: string, command: string): Promise<void> {
  const kind = await kindOf(join(workspace, "README.md"));
  const text = kind === "file" ? await readInside(workspace, "README.md") : kind === "none" ? heading : undefined;
  if (text === undefined || text.includes(command)) return;
  const section = `## Run it\n\n\`\`\`sh\n${command}\n\`\`\`\n\nThis installs what the app needs, starts it and prints its address. Your data is kept in \`.data/\`.`;
  await writeFile(join(workspace, "README.md"), `${text.trimEnd()}\n\n${section}\n`);
}

/** A file of the app's own is never replaced, and a link is never written through. */
async function ownOrFreeName(workspace: string, stem: string, extension: string): Promise<string> {
  for (let count = 1; ; count++) {
    const name = `${stem}${count > 1 ? `-${count}` : ""}${extension}`;
    const kind = await kindOf(join(workspace, name));
    if (kind === "none" || (kind === "file" && (await readInside(workspace, name))?.startsWith(LAUNCHER_MARK)))
      return name;
  }
}

async function kindOf(path: string): Promise<"none" | "file" | "other"> {
  const stats = await lstat(path).catch(() => undefined);
  return stats ? (stats.isFile() ? "file" : "other") : "none";
}
