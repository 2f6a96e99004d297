import { lstat, readFile, writeFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { stringify } from "yaml";
import { readManifest } from "../../app/services.ts";
import { MANIFEST_FILE } from "../../domain/settings/manifest.ts";
import type { History } from "../../domain/state/history.ts";
import { AppFailure } from "../../domain/util/errors.ts";
import { checkpointsFolder } from "../../journal/run-folder.ts";
import { readmeHeading } from "../../run/deliver/own-files.ts";
import type { RunState } from "../../run/store/state.ts";
import { Checkpoints } from "../../workspace/checkpoints.ts";
import { isDelivered } from "../../workspace/delivered-files.ts";
import { readInside, remove } from "../../workspace/files.ts";

// The grader can read the source, so what tells how it was made is taken out. Nothing that runs is changed.

const README = "README.md";
/** A criterion's id, or a numbered step of a harness. */
const PROCESS_MARK = /\b(?:[FSN]\d+\.\d+|(?:sprint|round|feature) \d+|(?:finding|bug|fix(?:es)?) B\d+)\b/gi;
const ROLE_NAME = /\b(?:the )?(?:whetstone|harness|evaluator)\b(?!-app)/gi;
const PROCESS_TALK = /\b(?:whetstone|harness|evaluator|e2e|playwright|hand-?(?:over|off)|QA)\b/i;
const SIGN_IN = /password|passcode|log ?in|sign[- ]?in|@/i;

/** From where a comment starts to the end of its line, by the file's extension. */
const COMMENTS: [extensions: RegExp, comment: RegExp][] = [
  [
    /^\.([cm]?[jt]sx?|s?css|html|vue|svelte)$/,
    /(?:^[ \t]*(?:\/\/|\* )|[ \t]\/\/ ).*|\/\* .*?(?:\*\/|$)|<!--.*?(?:-->|$)/gm,
  ],
  [/^\.(py|sh|ya?ml|toml)$/, /(?:^|[ \t])# .*|^[ \t]*""".*?"""$/gm],
  [/^\.sql$/, /(?:^|[ \t])-- .*/gm],
];

/** Copies a checkpoint, which holds no git history and no edit that was made after the run. */
export async function copyBlinded(git: string, run: RunState, checkpoint: string, to: string): Promise<void> {
  const checkpoints = Checkpoints.existing(git, checkpointsFolder(run.runDir));
  await remove(to);
  await checkpoints.extract(checkpoint, to);
  await blind(to, await checkpoints.filesIn(checkpoint), run.history);
}

async function blind(folder: string, files: string[], history: History): Promise<void> {
  const launcher = history.startCommand?.split(" ").at(-1);
  const tests = files
    .filter((file) => file.includes("/") && isDelivered(folder, file))
    .map((file) => file.split("/")[0]);
  for (const name of new Set([launcher, ...tests])) if (name) await remove(join(folder, name));

  const isProse = (file: string): boolean => /^[^/]*\.md$|^[^/]*(progress|notes|handoff|todo)[^/]*\.txt$/i.test(file);
  const unused = new Set(files.filter(isProse));
  for (const file of files.filter((each) => !isProse(each))) {
    const comment = COMMENTS.find(([extensions]) => extensions.test(extname(file)))?.[1];
    if (!comment && extname(file) !== ".json") continue;
    await rewrite(join(folder, file), (text) => {
      const code = comment ? text.replace(comment, "") : text;
      for (const name of unused) if (code.includes(name)) unused.delete(name);
      return comment ? text.replace(comment, (words) => words.replace(PROCESS_MARK, "").replace(ROLE_NAME, "")) : text;
    });
  }
  unused.delete(README);
  for (const name of unused) await remove(join(folder, name));
  await blindReadme(folder, history, launcher);
  await blindManifest(folder);
}

/** It stays, as it may hold the sample login, unless all of it is the harness's. */
async function blindReadme(folder: string, history: History, launcher = "start.mjs"): Promise<void> {
  const given = await readInside(folder, README);
  if (given === undefined) return;
  await remove(join(folder, README));
  const own = given.replace(/\n## Run it\n\n```sh\n.*\n```\n\nThis installs what the app needs.*\n/, "");
  if (own.trim() === readmeHeading(history).trim()) return;
  const tells = (line: string): boolean =>
    !line.startsWith("#") && (line.includes(launcher) || PROCESS_TALK.test(line));
  const kept = own.split("\n").filter((line) => SIGN_IN.test(line) || !tells(line));
  await writeFile(
    join(folder, README),
    kept
      .join("\n")
      .replace(PROCESS_MARK, "")
      .replace(/```\w*\s*```\n?/g, ""),
  );
}

/** Every manifest is written out the same way, without its comments. One that is not valid stays as it is. */
export async function blindManifest(folder: string): Promise<void> {
  try {
    const { tests: _, ...manifest } = await readManifest(folder);
    await remove(join(folder, MANIFEST_FILE));
    await writeFile(join(folder, MANIFEST_FILE), stringify(manifest));
  } catch (error) {
    if (!(error instanceof AppFailure)) throw error;
  }
}

/** Never through a link. Latin-1 gives back every byte as it was. */
async function rewrite(file: string, change: (text: string) => string): Promise<void> {
  if (!(await lstat(file).catch(() => undefined))?.isFile()) return;
  const text = await readFile(file, "latin1");
  const changed = change(text);
  if (changed !== text) await writeFile(file, changed, "latin1");
}
