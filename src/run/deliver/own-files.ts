import { mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { quote } from "shell-quote";
import { MANIFEST_FILE, Manifest } from "../../domain/settings/manifest.ts";
import type { History } from "../../domain/state/history.ts";
import { parseYaml } from "../../domain/util/yaml.ts";
import { readDeliveredTests } from "../../export/delivered-tests.ts";
import type { Start } from "../../export/export.ts";
import { updateTests } from "../../export/update-tests.ts";
import { NO_FILES } from "../../workspace/checkpoints.ts";
import { completeReadme } from "../../workspace/delivered-files.ts";
import { remove } from "../../workspace/files.ts";
import { GENERATED_LIST } from "../../workspace/generated-files.ts";
import { findLauncher, updateLauncher, writeLauncher } from "../../workspace/launcher.ts";
import type { SharedWorkspace } from "../../workspace/user-changes.ts";
import { wantedTests } from "./wanted-tests.ts";

/**
 * Adds the launcher, the README's command and the tests, or brings them up to date. What the user has changed or
 * deleted is theirs. Someone else's project has its own way to start, and gets only the tests.
 */
export async function addOwnFiles(
  place: SharedWorkspace,
  manifest: Manifest,
  scratch: string,
  keepsReadme = false,
): Promise<void> {
  const { dir, journal } = place;
  const { history } = journal;
  const { usersFiles } = history;
  const outdated: string[] = [];

  let launcher = await findLauncher(dir);
  const isNewApp = !history.start.repository;
  const wasDeleted = usersFiles.get(history.startCommand?.replace(/^node /, "") ?? "") === "deleted";
  if (!launcher && isNewApp && !wasDeleted) launcher = await writeLauncher(dir, manifest);
  else if (launcher && !(await updateLauncher(dir, launcher, manifest, () => earlierManifests(place))))
    outdated.push(launcher);
  const command = launcher && `node ${quote([launcher])}`;
  if (command && isNewApp && !keepsReadme && !(history.startCommand && usersFiles.has("README.md")))
    await completeReadme(dir, readmeHeading(history), command);

  outdated.push(...(await addTests(place, { launcher, manifest }, scratch)));
  if (command) journal.append({ type: "delivered", command });
  if (outdated.length > 0 || history.outdated.length > 0) journal.append({ type: "left-outdated", files: outdated });
}

async function addTests(place: SharedWorkspace, how: Start, scratch: string): Promise<string[]> {
  const { dir, journal, checkpoints } = place;
  const { ledger, start } = journal.history;
  const present = await readDeliveredTests(dir);
  const wereDeleted =
    start.repository?.hadChecks ||
    [...journal.history.usersFiles].some(([file, how]) => how === "deleted" && file.endsWith(GENERATED_LIST));
  if (!ledger.spec || (!present && (wereDeleted || ledger.checks.size === 0))) return [];

  await mkdir(scratch, { recursive: true });
  const base = await mkdtemp(join(scratch, "base-"));
  try {
    if (start.repository) await checkpoints.extract(start.repository.base, base);
    const wanted = await wantedTests(ledger, ledger.spec, await readDeliveredTests(base), present);
    return (await updateTests(dir, present, { ...wanted, ...how })).outdated;
  } finally {
    await remove(base);
  }
}

/** Each manifest that the app has had, in this run or just before it. */
async function earlierManifests({ journal, checkpoints }: SharedWorkspace): Promise<Manifest[]> {
  const { start, ledger } = journal.history;
  const ids = new Set<string>();
  for (const checkpoint of [start.repository?.base, ...ledger.rounds.map((round) => round.checkpoint)]) {
    const files = checkpoint ? await checkpoints.versions(NO_FILES, checkpoint) : [];
    for (const { path, after } of files) if (path === MANIFEST_FILE && after) ids.add(after);
  }
  return [...(await checkpoints.contents([...ids])).values()].flatMap((contents) => {
    try {
      return "text" in contents ? parseYaml(contents.text, Manifest, MANIFEST_FILE) : [];
    } catch {
      return [];
    }
  });
}

/** How the README begins where the generator wrote none. */
export function readmeHeading({ ledger: { spec }, start }: History): string {
  return spec?.overview ? `# ${spec.name}\n\n${spec.overview}` : `# App\n\n${start.brief}`;
}
