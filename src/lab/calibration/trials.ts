import { existsSync, lstatSync, readFileSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import type { Settings } from "../../domain/settings/settings.ts";
import { NoStart, Paused } from "../../domain/util/errors.ts";
import { isFinished } from "../../run/store/control.ts";
import type { RunState } from "../../run/store/state.ts";
import { filesUnder, remove } from "../../workspace/files.ts";
import { shortHash } from "../short-hash.ts";
import { fingerprintOf } from "./evaluator.ts";
import type { CalibrationFolder } from "./folder.ts";
import type { Specimen } from "./specimen.ts";

/** One `qa` run on one specimen. */
export interface Trial {
  specimen: Specimen;
  repeat: number;
  /** Left out unless it finished. */
  state?: RunState;
  /** Why it did not. An app that does not start is `unusable`; anything else goes on next time. */
  setback?: { kind: "unusable" | "paused"; reason: string };
}

export interface Plan {
  specimens: Specimen[];
  settings: Settings;
  repeats: number;
  parallel: number;
  onTrial?(trial: Trial): void;
}

/** So many pauses in a row have a cause that the next trial would meet too. */
const MOST_PAUSES = 3;

/** Every specimen is tried once before any is repeated, so that a spent cap costs repeats and not apps. */
export async function runTrials(folder: CalibrationFolder, plan: Plan): Promise<Trial[]> {
  const evaluator = fingerprintOf(plan.settings);
  const apps: { specimen: Specimen; id: string; location: string }[] = [];
  for (const specimen of plan.specimens) apps.push({ specimen, ...(await layOut(folder.dir, specimen)) });

  let pauses = 0;
  async function attempt({ specimen, id, location }: (typeof apps)[number], repeat: number): Promise<Trial> {
    const key = `${evaluator}-${id}-${repeat}`;
    const brief = specimen.answers.map(({ criterion }) => criterion.replace(/\s+/g, " ")).join("\n");
    const run = { brief, target: { location, about: specimen.about }, settings: plan.settings };
    try {
      const state = await folder.finish(key, run);
      pauses = isFinished(state) ? 0 : pauses + 1;
      if (pauses >= MOST_PAUSES) folder.halt(new Paused(state.summary.reason));
      if (!isFinished(state)) return { specimen, repeat, setback: { kind: "paused", reason: state.summary.reason } };
      const failure = state.history.ledger.rounds.at(-1)?.startFailure;
      return { specimen, repeat, ...(failure ? { setback: { kind: "unusable", reason: failure } } : { state }) };
    } catch (error) {
      if (error instanceof Paused) return { specimen, repeat, setback: { kind: "paused", reason: error.message } };
      if (error instanceof NoStart) {
        return { specimen, repeat, setback: { kind: "unusable", reason: error.message } };
      }
      folder.halt(error);
      throw error;
    }
  }

  const limit = pLimit(plan.parallel);
  const repeats = Array.from({ length: plan.repeats }, (_, index) => index + 1);
  const trials = repeats.flatMap((repeat) =>
    apps.map((app) =>
      limit(async () => {
        const trial = await attempt(app, repeat);
        plan.onTrial?.(trial);
        return trial;
      }),
    ),
  );
  await Promise.allSettled(trials);
  return Promise.all(trials);
}

/** The evaluator sees this path, so it holds a hash and not a name such as "broken". A changed app is a new one. */
async function layOut(dir: string, specimen: Specimen): Promise<{ id: string; location: string }> {
  const draft = join(dir, "apps", "draft");
  await remove(draft);
  await mkdir(draft, { recursive: true });
  await specimen.layOut(draft);
  const files = filesUnder(draft)
    .filter((file) => lstatSync(join(draft, file)).isFile())
    .sort()
    .map((file) => [file, shortHash(readFileSync(join(draft, file), "base64"))]);
  const id = shortHash([specimen.name, specimen.about, specimen.answers.map(({ criterion }) => criterion), files]);
  const location = join(dir, "apps", id, specimen.title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60) || "app");
  await mkdir(dirname(location), { recursive: true });
  await (existsSync(location) ? remove(draft) : rename(draft, location));
  return { id, location };
}

export function requireFinished(trials: Trial[]): void {
  const paused = trials.findLast(({ setback }) => setback?.kind === "paused")?.setback;
  if (paused) throw new Paused(paused.reason);
}
