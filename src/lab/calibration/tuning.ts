import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTwoFilesPatch } from "diff";
import { REVISION_STEP, Revision } from "../../domain/qa/prompt-revision.ts";
import type { Settings } from "../../domain/settings/settings.ts";
import { Paused, UsageError } from "../../domain/util/errors.ts";
import { keepPrompts, loadPrompts } from "../../roles/prompts.ts";
import { isFinished } from "../../run/store/control.ts";
import { remove } from "../../workspace/files.ts";
import { shortHash } from "../short-hash.ts";
import { compare, type EvaluatorComparison } from "./comparison.ts";
import type { CalibrationFolder } from "./folder.ts";
import { resultsOf } from "./results.ts";
import type { Specimen } from "./specimen.ts";
import { type Plan, requireFinished, runTrials, type Trial } from "./trials.ts";
import { writeTunerInput } from "./tuner-input.ts";

export interface Tuning {
  learnedFrom: string[];
  heldOut: string[];
  /** What came of it, in a sentence. */
  conclusion: string;
  /** Why the tuner proposed what it did. */
  reason?: string;
  comparison?: EvaluatorComparison;
  /** Only where the change did better: the diff, and a folder for the setting `prompts`. */
  offer?: { diff: string; diffFile: string; prompts: string };
}

/** Half of the families, in an order that owes nothing to their results, unless the user has named some. */
export function holdOut(specimens: Specimen[], named?: Specimen[]): Specimen[] {
  const familiesOf = (some: Specimen[]): string[] => [...new Set(some.map(({ family }) => family))];
  const all = familiesOf(specimens).sort((first, second) => shortHash(first).localeCompare(shortHash(second)));
  const chosen = named ? familiesOf(named) : all.slice(Math.ceil(all.length / 2));
  const heldOut = specimens.filter(({ family }) => chosen.includes(family));
  if (heldOut.length === 0 || heldOut.length === specimens.length) {
    throw new UsageError(
      "--tune needs an app to learn from and another to be measured on. Twins, and the rounds of one run, count as one.",
    );
  }
  return heldOut;
}

/** `trials` are the current evaluator's, on every specimen. Nothing outside the calibration's folder is written. */
export async function tune(
  folder: CalibrationFolder,
  plan: Plan,
  trials: Trial[],
  heldOut: Specimen[],
): Promise<Tuning> {
  const lessons = trials.filter(({ specimen }) => !heldOut.includes(specimen));
  const split = {
    learnedFrom: [...new Set(lessons.map(({ specimen }) => specimen.name))],
    heldOut: heldOut.map(({ name }) => name),
  };
  if (resultsOf(lessons).disagreements.length === 0) {
    return { ...split, conclusion: "The evaluator made no mistake on the apps that tuning learns from." };
  }
  const revision = await propose(folder, plan.settings, lessons);
  if (!revision) return { ...split, conclusion: "The tuner proposed no change." };

  const prompts = join(folder.dir, `prompts-${shortHash(revision.prompts)}`);
  await remove(prompts);
  if (plan.settings.prompts) cpSync(plan.settings.prompts, prompts, { recursive: true, dereference: true });
  keepPrompts(new Map(Object.entries(revision.prompts).map(([name, text]) => [name, text.trim()])), prompts);
  const retrials = await runTrials(folder, { ...plan, specimens: heldOut, settings: { ...plan.settings, prompts } });
  requireFinished(retrials);

  const measured = { ...split, reason: revision.reason, comparison: compare(trials, retrials) };
  if (!measured.comparison.isBetter) {
    return { ...measured, conclusion: "The change did no better on the apps that it had not seen, so it is dropped." };
  }
  const [diff, diffFile] = [diffOf(plan.settings, revision), `${prompts}.diff`];
  writeFileSync(diffFile, diff);
  const conclusion = "The change did better on the apps that it had not seen.";
  return { ...measured, conclusion, offer: { diff, diffFile, prompts } };
}

async function propose(folder: CalibrationFolder, settings: Settings, lessons: Trial[]): Promise<Revision | null> {
  const location = join(folder.dir, "dossier");
  const brief = await writeTunerInput(location, lessons, loadPrompts(settings.prompts));
  const key = `tuner-${shortHash([brief, lessons.map(({ state }) => state?.summary.run)])}`;
  const state = await folder.finish(key, { brief, target: { location }, settings: { ...settings, mode: "tune" } });
  if (!isFinished(state)) throw new Paused(state.summary.reason);
  return Revision.nullable().parse(state.history.steps.get(REVISION_STEP));
}

function diffOf(settings: Settings, revision: Revision): string {
  const current = loadPrompts(settings.prompts);
  return Object.entries(revision.prompts)
    .map(([name, text]) =>
      createTwoFilesPatch(`a/${name}.md`, `b/${name}.md`, `${current.get(name)}\n`, `${text.trim()}\n`),
    )
    .join("");
}
