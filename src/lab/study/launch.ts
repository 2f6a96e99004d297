import { cpSync, existsSync, readdirSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import { takeScreenshot } from "../../browser/capture/screenshot.ts";
import { BrowserSession } from "../../browser/session.ts";
import { REFUSAL_OPENING } from "../../domain/settings/hosts.ts";
import { MANIFEST_FILE } from "../../domain/settings/manifest.ts";
import { NoStart } from "../../domain/util/errors.ts";
import { tail } from "../../domain/util/text.ts";
import { keptPrompts, render } from "../../roles/prompts.ts";
import { readAppSettings } from "../../run/input/app-settings.ts";
import { withTarget } from "../../run/targets/open-target.ts";
import { filesUnder, readInside, remove } from "../../workspace/files.ts";
import { builtInStack, laySkeleton } from "../../workspace/stacks.ts";
import { blindManifest } from "./blind.ts";
import { blindFolder, jobFolder, type Launch, pictureFile } from "./folder.ts";
import { graderCapSpent, isAtCap, type StudyJob } from "./job.ts";
import { graderSettings } from "./materials.ts";

// A harness is told until its manifest works, and a lone agent is not. So that this is not what a study measures,
// every app gets the same three chances to start.

const NPM_START = { install: "npm install && npm run build --if-present", start: "npm start" };
const MACHINE_FAULT =
  /ENOSPC|No space left|^The install command[\s\S]*(ENOTFOUND|EAI_AGAIN|ECONNRESET|ECONNREFUSED|ETIMEDOUT|ENETUNREACH|\bE(429|50\d)\b|name resolution|Could not resolve|NewConnectionError|Read timed out|too many 50\d|HTTP error 50\d)/;

/** Leaves the blinded copy with a manifest that works, and a picture of its first screen, or says why there is none. */
export async function findLaunch(job: StudyJob): Promise<Launch> {
  const app = blindFolder(job.study.dir, job.id);
  if (readdirSync(app).length === 0) return { failure: "The run left no files." };
  const hasManifest = existsSync(join(app, MANIFEST_FILE));
  // Once more, since one failure may be a busy machine's.
  const failure = hasManifest
    ? (await tryStart(job, app)) && (await tryStart(job, app))
    : `There is no ${MANIFEST_FILE}.`;
  if (!failure) return { by: "manifest" };
  // An app that says how it runs is not read another way, or a broken server would pass as a static page.
  if (!hasManifest && !(await tryChange(job, app, followConvention))) return { by: "convention" };
  const manifest = await askForManifest(job, app, failure);
  const isMended = manifest && !(await tryChange(job, app, (draft) => putManifest(draft, manifest)));
  return isMended ? { by: "model" } : { failure: tail(failure, 2000) };
}

/** Tries a change on a copy, and keeps it if the app then starts. Returns why not. */
async function tryChange(
  job: StudyJob,
  app: string,
  change: (folder: string) => Promise<boolean>,
): Promise<string | undefined> {
  const draft = join(jobFolder(job.study.dir, job.id), "draft");
  try {
    await remove(draft);
    cpSync(app, draft, { recursive: true, verbatimSymlinks: true });
    const failure = (await change(draft)) ? await tryStart(job, draft) : "The change does not apply.";
    if (!failure) await change(app);
    return failure;
  } finally {
    await remove(draft);
  }
}

async function putManifest(folder: string, text: string): Promise<true> {
  await remove(join(folder, MANIFEST_FILE));
  await writeFile(join(folder, MANIFEST_FILE), text);
  await blindManifest(folder);
  return true;
}

/** Only where there is one way to read the app: a front end started without its server would seem broken. */
async function followConvention(folder: string): Promise<boolean> {
  const files = filesUnder(folder);
  const projects = files.filter((file) => /(^|\/)(package\.json|go\.mod|Cargo\.toml)$|\.(py|rb|php)$/.test(file));
  if (projects.join() === "package.json") {
    const hasScript = /"start"\s*:/.test((await readInside(folder, "package.json")) ?? "");
    return hasScript && putManifest(folder, stringify({ services: { web: NPM_START } }));
  }
  if (projects.length > 0 || !files.includes("index.html")) return false;
  for (const script of files.filter((file) => /\.[cm]?[jt]s$/.test(file))) {
    if (/createServer|\.listen\(/.test((await readInside(folder, script)) ?? "")) return false;
  }
  await laySkeleton(builtInStack("static") ?? [], folder);
  await blindManifest(folder);
  return true;
}

/** The grader's model works on a copy, from which nothing but the manifest is taken. */
async function askForManifest(job: StudyJob, app: string, failure: string): Promise<string | undefined> {
  const { dir, plan } = job.study;
  const copy = join(jobFolder(dir, job.id), "start", "app");
  const settings = graderSettings(dir, plan);
  const state = await job.run({
    purpose: "start",
    brief: render(keptPrompts(settings.prompts ?? ""), "study-start", { failure: tail(failure, 4000) }),
    dir: copy,
    settings: { ...settings, mode: "solo" },
    holdBackUsd: settings.budget,
    prepare: () => remove(copy),
    onBegun: () => cpSync(app, copy, { recursive: true, verbatimSymlinks: true }),
  });
  if (isAtCap(state)) throw graderCapSpent(job);
  return readInside(copy, MANIFEST_FILE);
}

/** Returns why the app does not start. What is the machine's fault is thrown, so that it is never a zero. */
async function tryStart(job: StudyJob, folder: string): Promise<string | undefined> {
  const settings = job.onThisMachine({ ...job.study.plan.grader, restrictPage: true });
  const probing = { ...job.host, settings, app: await readAppSettings(settings) };
  try {
    await withTarget({ location: folder }, probing, async (browser, source) => {
      const app = await source.launch();
      const session = new BrowserSession(browser, app);
      try {
        const path = pictureFile(job.study.dir, job.id);
        // A page that does not load is for the grader to find.
        await session
          .page()
          .then((page) => takeScreenshot(page, session.mask, { path, quality: 80 }))
          .catch(() => {});
      } finally {
        await session.close();
        await app.stop();
      }
    });
    return undefined;
  } catch (error) {
    job.host.signal.throwIfAborted();
    if (!(error instanceof NoStart)) throw error;
    const failure = error.log;
    // An install that needs a host which the study does not allow fails alike on every machine.
    if (MACHINE_FAULT.test(failure) && !failure.includes(REFUSAL_OPENING))
      throw new Error(`The app could not be installed here. ${tail(failure, 600)}`);
    return failure;
  }
}
