import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { kindOf, readInside } from "./files.ts";
import { isTestsFolder } from "./generated-files.ts";
import { isLauncher, USUAL_LAUNCHER } from "./launcher.ts";
import { parentsOf } from "./paths.ts";

// The harness adds files to a folder that an agent controlled. It never replaces one of the app's own, and never
// writes through a link.

/** Whether a path is of the kind that the harness writes on delivery. */
export function isDelivered(workspace: string, path: string): boolean {
  return (
    USUAL_LAUNCHER.test(path) ||
    isLauncher(workspace, path) ||
    parentsOf(path).some((folder) => isTestsFolder(workspace, folder))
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
