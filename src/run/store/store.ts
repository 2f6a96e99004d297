import { createReadStream, existsSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { messageOf, UsageError } from "../../domain/util/errors.ts";
import { journalFile } from "../../journal/file.ts";

/** Where a command was started. The product reads its environment from here and from nowhere else. */
export interface Invocation {
  env: NodeJS.ProcessEnv;
  cwd: string;
  /** More files and folders that no sandbox may show. */
  hidden?: string[];
}

/** The platform's folder for one kind of Whetstone's files. */
export function platformFolder(env: NodeJS.ProcessEnv, kind: "state" | "config"): string {
  const home = env.HOME ?? homedir();
  const chosen = kind === "state" ? env.XDG_STATE_HOME : env.XDG_CONFIG_HOME;
  const usual =
    process.platform === "darwin" ? "Library/Application Support" : { state: ".local/state", config: ".config" }[kind];
  return join(chosen || join(home, usual), "whetstone");
}

export function storeFolder({ env, cwd }: Invocation): string {
  return resolve(cwd, env.WHETSTONE_HOME || platformFolder(env, "state"));
}

/** Makes the folder of a new run. Ids sort by when they began. */
export function createRunFolder(invocation: Invocation): { id: string; runDir: string } {
  const stamp = new Date().toISOString().replace(/[-:]/g, "").replace("T", "-").replace(".", "-").slice(0, 19);
  const id = `${stamp}${crypto.randomUUID().slice(0, 4)}`;
  const runDir = join(storeFolder(invocation), "runs", id);
  try {
    mkdirSync(runDir, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UsageError(`Runs cannot be stored: ${messageOf(error)}. Set WHETSTONE_HOME to a folder you can write.`);
  }
  return { id, runDir: realpathSync(runDir) };
}

/** Every run's folder, newest first. */
export function runFolders(invocation: Invocation): string[] {
  const runs = join(storeFolder(invocation), "runs");
  if (!existsSync(runs)) return [];
  const [real, folders] = [realpathSync(runs), readdirSync(runs).sort().reverse()];
  return folders.map((id) => join(real, id)).filter((runDir) => existsSync(journalFile(runDir)));
}

/** The run with this id, or with an id that ends this way. With none: the latest started in, or building in, `cwd`. */
export async function findRun(invocation: Invocation, id?: string): Promise<string> {
  const folders = runFolders(invocation);
  if (id !== undefined) {
    const matches = folders.filter((runDir) => id !== "" && runDir.endsWith(id));
    if (matches.length === 1 && matches[0]) return matches[0];
    throw new UsageError(
      `${matches.length > 1 ? "More than one run" : "No run"} is named "${id}". See \`whetstone list\`.`,
    );
  }
  const here = realpathSync(invocation.cwd);
  for (const runDir of folders) {
    const places = await placesOf(runDir);
    if (places && (places.cwd === here || `${here}/`.startsWith(`${places.dir}/`))) return runDir;
  }
  throw new UsageError("No run was started in this folder or builds in it. Name one from `whetstone list`.");
}

/** Only the first line is read, so that a long or damaged journal is still found. */
export async function placesOf(runDir: string): Promise<Record<string, unknown> | undefined> {
  const input = createReadStream(journalFile(runDir));
  try {
    for await (const line of createInterface({ input })) return JSON.parse(line);
  } catch {
    return undefined;
  } finally {
    input.destroy();
  }
}
