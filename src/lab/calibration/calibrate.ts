import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { modelOf } from "../../domain/settings/role-models.ts";
import type { Settings } from "../../domain/settings/settings.ts";
import { Paused, UsageError } from "../../domain/util/errors.ts";
import { REPORT_FILE } from "../../domain/views/routes.ts";
import { openUpstream } from "../../gateway/upstream.ts";
import type { RunOptions } from "../../run/run.ts";
import type { Calibration } from "./calibration.ts";
import { readDataset, specimensNamed } from "./datasets/choose.ts";
import { evaluatorSettings, fingerprintOf } from "./evaluator.ts";
import { openFolder } from "./folder.ts";
import { calibrationPage } from "./report.ts";
import { resultsOf } from "./results.ts";
import { type Plan, requireFinished, runTrials } from "./trials.ts";
import { holdOut, tune } from "./tuning.ts";

export interface Request extends Pick<Plan, "settings" | "repeats" | "parallel" | "onTrial"> {
  dataset: string;
  dir?: string;
  /** Parts of the names of the apps to use. */
  only?: string[];
  tune?: { holdOut?: string[] };
  /** Called before the first request. */
  onOpen?(opening: { dir: string; model: string; apps: number; trials: number; spentUsd: number }): void;
}

/** Measures the evaluator, or goes on from where the same request stopped. */
export async function calibrate(request: Request, options: RunOptions): Promise<Calibration> {
  const dataset = readDataset(options, request.dataset);
  const specimens = request.only ? specimensNamed(dataset, request.only) : dataset.specimens;
  const named = request.tune?.holdOut && specimensNamed({ ...dataset, specimens }, request.tune.holdOut);
  const heldOut = request.tune && holdOut(specimens, named);
  const settings: Settings = evaluatorSettings(request.settings, dataset);
  const [fingerprint, model] = [fingerprintOf(settings), modelOf(settings, "evaluator")];
  const path = resolve(options.cwd, request.dir ?? `calibration-${dataset.name}-${fingerprint}`);
  // With no key, no folder is left behind.
  await openUpstream(options.env).close();
  const folder = await openFolder(path, fingerprint, settings.budget, options);
  try {
    const { dir } = folder;
    const planned = (specimens.length + (heldOut?.length ?? 0)) * request.repeats;
    request.onOpen?.({ dir, model, apps: specimens.length, trials: planned, spentUsd: folder.spentUsd() });
    const plan: Plan = { ...request, specimens, settings };
    const trials = await runTrials(folder, plan);
    if (trials.every(({ setback }) => setback?.kind === "unusable")) {
      throw new UsageError(`No app could be tested. ${trials[0]?.specimen.name}: ${trials[0]?.setback?.reason}`);
    }
    let ending: Pick<Calibration, "outcome" | "reason" | "tuning">;
    try {
      requireFinished(trials);
      ending = { outcome: "measured", tuning: heldOut && (await tune(folder, plan, trials, heldOut)) };
    } catch (error) {
      if (!(error instanceof Paused)) throw error;
      ending = { outcome: "paused", reason: error.message };
    }
    const calibration: Calibration = {
      ...ending,
      ...{ dataset: dataset.name, notes: dataset.notes, model, dir, report: join(dir, REPORT_FILE) },
      spendUsd: folder.spentUsd(),
      ...resultsOf(trials),
    };
    writeFileSync(calibration.report, await calibrationPage(calibration));
    return calibration;
  } finally {
    folder.close();
  }
}
