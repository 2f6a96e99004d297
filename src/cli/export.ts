import { realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { quote } from "shell-quote";
import { readManifest } from "../app/services.ts";
import { readChecks } from "../checks/files.ts";
import { MANIFEST_FILE, Manifest } from "../domain/settings/manifest.ts";
import { isUrl, projectOf, type Target } from "../domain/settings/target.ts";
import { messageOf, UsageError } from "../domain/util/errors.ts";
import { counted } from "../domain/util/text.ts";
import { parseYaml } from "../domain/util/yaml.ts";
import { exportChecks } from "../export/export-checks.ts";
import { optionsFor } from "../lab/testing/probe.ts";
import { withTarget } from "../run/targets/open-target.ts";
import { resolveTarget, runsCommands } from "../run/targets/target.ts";
import { kindOf } from "../workspace/files.ts";
import { findLauncher } from "../workspace/launcher.ts";
import { type Flags, stopSignal, testRequest } from "./flags.ts";
import { plain, printJson, say } from "./output/terminal.ts";

type ExportFlags = Omit<Flags, "out"> & { out?: string };

export async function exportTests(location: string, paths: string[], { out, ...flags }: ExportFlags): Promise<void> {
  const request = testRequest(location, flags);
  if (isUrl(request.target))
    throw new UsageError("Give the app's folder. The tests can be pointed at a URL later, with BASE_URL.");
  const target = resolveTarget(request, request.target);
  const root = projectOf(target);
  const read = await readChecks(paths);
  const checks = read.checks.map(({ file, check }) => ({ file: realpathSync(file), check }));
  const folder = out === undefined ? undefined : relative(root, folderAt(resolve(out))) || ".";
  const manifest = await manifestOf(target, flags);
  // A delivered launcher has no other start path than its manifest's.
  const launcher = manifest && !target.path ? await findLauncher(root) : undefined;
  const done = await exportChecks(root, {
    checks,
    setups: read.setups,
    out: folder,
    manifest,
    launcher,
    path: target.path,
  });

  const shown = (path: string): string => relative(".", join(root, path)) || ".";
  const [tests, outdated] = [done.tests.map(shown), done.outdated.map(shown)];
  const command = done.isJoined
    ? "npx playwright test"
    : `cd ${quote([shown(done.folder)])} && npm install && npm test`;
  if (outdated.length > 0) process.exitCode = 1;
  if (flags.json) return printJson({ folder: shown(done.folder), tests, outdated, joined: done.isJoined, command });
  for (const file of tests.filter((each) => !outdated.includes(each))) console.log(plain(file));
  for (const file of outdated)
    console.log(plain(`${file} is yours, so it stays as it is. Move it away to have it written.`));
  const how = done.isJoined ? "The project's own Playwright runs them" : "Run them with";
  console.log(plain(`\n${counted(tests.length, "test")} in ${shown(done.folder)}. ${how}: ${command}`));
}

/** With no link in it, though it may not exist yet. */
function folderAt(path: string): string {
  if (kindOf(path) === "none") return join(folderAt(dirname(path)), relative(dirname(path), path));
  const real = realpathSync(path);
  if (kindOf(real) !== "folder") throw new UsageError(`--out takes a folder, and ${path} is a file.`);
  return real;
}

/** A static site needs none. One that is worked out is tried, since the tests would all fail on a wrong one. */
async function manifestOf(target: Target, flags: Flags): Promise<Manifest | undefined> {
  if (!runsCommands(target)) return undefined;
  const root = projectOf(target);
  let manifest: Manifest | undefined;
  if (kindOf(join(root, MANIFEST_FILE)) !== "none") {
    manifest = await readManifest(root).catch((error: unknown) => Promise.reject(new UsageError(messageOf(error))));
  } else {
    const options = await optionsFor({ ...testRequest(root, flags), signal: stopSignal(), onWarning: say }, target);
    const onStarted = (text: string): void => {
      manifest = parseYaml(text, Manifest, MANIFEST_FILE);
    };
    await withTarget(target, { ...options, onStarted }, async () => {});
  }
  return manifest && { ...manifest, path: target.path ?? manifest.path };
}
