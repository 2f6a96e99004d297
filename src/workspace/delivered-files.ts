import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { kindOf, readInside } from "./files.ts";
import { GENERATED_LIST } from "./generated-files.ts";

// The harness adds files to a folder that an agent controlled. It never replaces one of the app's own, and never
// writes through a link.

/** Whether a path is of the kind that the harness writes on delivery. */
export function isDelivered(workspace: string, path: string): boolean {
  const [top = ""] = path.split("/");
  return (
    /^start(-\d+)?\.mjs$/.test(path) || (/^e2e(-\d+)?$/.test(top) && existsSync(join(workspace, top, GENERATED_LIST)))
  );
}

/** Makes sure that the README gives the command. */
export async function completeReadme(workspace: string, heading: string, command: string): Promise<void> {
  const kind = kindOf(join(workspace, "README.md"));
  const text = kind === "file" ? await readInside(workspace, "README.md") : kind === "none" ? heading : undefined;
  if (text === undefined || text.includes(command)) return;
  const section = `## Run it\n\n\`\`\`sh\n${command}\n\`\`\`\n\nThis installs what the app needs, starts it and prints its address. Your data is kept in \`.data/\`.`;
  await writeFile(join(workspace, "README.md"), `${text.trimEnd()}\n\n${section}\n`);
}
