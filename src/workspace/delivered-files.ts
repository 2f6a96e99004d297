import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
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

/** Makes sure that the README gives the command, and says how to deploy an app that has a Dockerfile. */
export async function completeReadme(workspace: string, heading: string, command: string): Promise<void> {
  const kind = kindOf(join(workspace, "README.md"));
  const text = kind === "file" ? await readInside(workspace, "README.md") : kind === "none" ? heading : undefined;
  if (text === undefined) return;
  const sections = [
    !text.includes(command) &&
      `## Run it\n\n\`\`\`sh\n${command}\n\`\`\`\n\nThis installs what the app needs, starts it and prints its address. Your data is kept in \`.data/\`.`,
    !/docker (run|compose)/.test(text) && (await deploySection(workspace)),
  ].filter(Boolean);
  if (sections.length > 0)
    await writeFile(join(workspace, "README.md"), `${[text.trimEnd(), ...sections].join("\n\n")}\n`);
}

async function deploySection(workspace: string): Promise<string | undefined> {
  const dockerfile = (await readInside(workspace, "Dockerfile")) ?? "";
  const [port, volume, health] = [/^EXPOSE (\d+)/m, /^VOLUME (\/[\w/-]+)/m, /^HEALTHCHECK.*PORT(\/[\w/-]*)/m].map(
    (pattern) => pattern.exec(dockerfile)?.[1],
  );
  if (!port) return undefined;
  const name =
    basename(workspace)
      .toLowerCase()
      .match(/[a-z\d]{2,}/g)
      ?.join("-") ?? "app";
  const hasPostgres = (await readInside(workspace, "compose.yaml"))?.includes("POSTGRES_PASSWORD");
  const commands = hasPostgres
    ? 'grep -qs POSTGRES_PASSWORD .env || printf "\\nPOSTGRES_PASSWORD=%s\\n" "$(openssl rand -hex 16)" >> .env\ndocker compose up -d --build'
    : `docker build -t ${name} .\ndocker run -d -p ${port}:${port}${volume ? ` -v ${name}-data:${volume}` : ""} ${name}`;
  const facts = [
    `The app then listens on port ${port}.`,
    health && `\`${health}\` answers while it is healthy.`,
    volume && "It starts with no sample data or sample logins, and keeps its data on a volume.",
    volume && `Give it settings, such as keys, ${hasPostgres ? "in `.env`" : "with `--env-file`"}.`,
  ];
  return `## Deploy it\n\n\`\`\`sh\n${commands}\n\`\`\`\n\n${facts.filter(Boolean).join(" ")}`;
}
