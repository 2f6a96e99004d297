import { dirname, parse as parsePath, resolve } from "node:path";
import { defu } from "defu";
import { dropResetsIfOff, Settings } from "../../domain/settings/settings.ts";
import { parseCriteria } from "../../domain/spec/criteria-list.ts";
import { messageOf, UsageError } from "../../domain/util/errors.ts";
import { parseYaml, sourcesIn } from "../../domain/util/yaml.ts";
import { modeNamed } from "../../modes/registry.ts";
import { withPathsFrom } from "../../run/input/setting-paths.ts";
import { readUserFile } from "../../run/input/user-files.ts";
import type { Brief, Plan, Variant } from "./plan.ts";
import { MOST_CELLS, Part, StudyFile } from "./schema.ts";

/** A second round retests only what the first left unverified. */
const GRADER = { budget: 15, rounds: 2 };

/** What comes from outside the file. */
export interface Given {
  budget?: number;
  repeats?: number;
  /** For every variant that names no model of its own. Never for the grader. */
  model?: string;
  prices?: Settings["prices"];
}

export function readStudyFile(file: string, given: Given = {}): Plan {
  const text = readUserFile(file, "study");
  const study = parseYaml(text, StudyFile, file);
  // A name with nothing under it is a variant that changes nothing, and `parseYaml` leaves such a key out.
  const names = Object.keys((sourcesIn(text, file)[0]?.value as Partial<StudyFile> | undefined)?.variants ?? {});
  try {
    return planOf(
      { ...study, variants: Object.fromEntries(names.map((name) => [name, study.variants[name] ?? {}])) },
      file,
      given,
    );
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`${file}: ${error.message}`) : error;
  }
}

export function planOf(study: StudyFile, file: string, given: Given): Plan {
  const beside = (path: string): string => resolve(dirname(file), path);
  const prices = { ...given.prices, ...study.settings.prices };
  const shared = { ...study.settings, model: given.model ?? study.settings.model, prices };
  const { appEnv, allowServices, login, allowOrigins, allowHosts } = shared;
  const plan: Plan = {
    title: study.title ?? parsePath(file).name,
    budget: study.budget,
    repeats: study.repeats,
    briefs: Object.entries(study.briefs).map(([name, brief]) => briefOf(name, brief, beside)),
    sources: sourcesOf(study, file),
    variants: variantsOf(study, (own) => settled(defu(own, shared), dirname(file))),
    grader: settled(
      {
        ...GRADER,
        ...study.grader,
        mode: "qa",
        stack: "none",
        appEnv,
        allowServices,
        login,
        allowOrigins,
        allowHosts,
        prices,
      },
      dirname(file),
    ),
  };
  requireSense(plan);
  return resized(plan, given);
}

export function resized(plan: Plan, { budget = plan.budget, repeats = plan.repeats }: Given): Plan {
  const cells = plan.briefs.length * plan.variants.length * repeats;
  if (cells > MOST_CELLS)
    throw new UsageError(`The study has ${cells} cells, over the limit of ${MOST_CELLS}. Split it.`);
  return { ...plan, budget, repeats };
}

function settled(given: object, folder: string): Settings {
  return dropResetsIfOff(withPathsFrom(folder, Settings.parse(given)));
}

function briefOf(name: string, given: StudyFile["briefs"][string], beside: (path: string) => string): Brief {
  const { text, file, criteria } =
    typeof given === "string" ? { text: given, file: undefined, criteria: undefined } : given;
  if (text && file) throw new UsageError(`the brief "${name}" has both \`text\` and \`file\`. Keep one.`);
  const words = file ? readUserFile(beside(file), "brief").trim() : text;
  if (!words) throw new UsageError(`the brief "${name}" is empty. Give it \`text\`, or a \`file\` that holds some.`);
  const listed =
    typeof criteria !== "string"
      ? criteria?.map((criterion) => criterion.replace(/\s+/g, " "))
      : namesFile(criteria)
        ? parseCriteria(readUserFile(beside(criteria), "criteria"), beside(criteria))
        : parseCriteria(criteria, `the criteria of "${name}"`);
  return { name, text: words, criteria: listed };
}

/** A text of several lines is the list itself. */
const namesFile = (criteria: string): boolean => !criteria.includes("\n");

function sourcesOf({ briefs }: StudyFile, file: string): string[] {
  const given = Object.values(briefs).flatMap((brief) =>
    typeof brief !== "string" && brief.criteria ? [brief.criteria] : [],
  );
  return [
    ...new Set(
      given.map((criteria) =>
        typeof criteria === "string" && namesFile(criteria) ? resolve(dirname(file), criteria) : resolve(file),
      ),
    ),
  ];
}

function variantsOf({ variants, ablate }: StudyFile, settle: (own: object) => Settings): Plan["variants"] {
  const [[name, own] = ["baseline", {}], ...others] = Object.entries(variants);
  const baseline = { name, settings: settle(own) };
  const live = Part.options.filter((part) => isAtWork(part, baseline.settings));
  const parts = ablate === true ? live : [...new Set(ablate || [])];
  const idle = ablate === true && live.length === 0 ? "any part" : parts.find((part) => !live.includes(part));
  if (idle) {
    throw new UsageError(
      `ablate: the baseline "${name}", in ${baseline.settings.mode} mode, makes no use of ${idle}, so there is nothing to switch off. The baseline is the first variant.`,
    );
  }
  const ablated = parts.map(
    (part): Variant => ({
      name: `no-${part}`,
      without: part,
      settings: settle(defu({ parts: { [part]: false } }, own)),
    }),
  );
  return [baseline, ...others.map(([name, own]) => ({ name, settings: settle(own) })), ...ablated];
}

/** Whether switching a part off would change a run. */
function isAtWork(part: Part, { mode, parts, roles }: Settings): boolean {
  if (mode === "solo" || !parts[part]) return false;
  if (part === "contracts") return mode === "sprints" && parts.evaluator;
  if (part === "deepen") return parts.planner && parts.evaluator;
  if (part === "resets") return mode === "features" || Object.values(roles).some(({ context }) => context === "reset");
  return true;
}

function requireSense({ briefs, variants }: Plan): void {
  if (briefs.length === 0) throw new UsageError("there are no briefs. Add one under `briefs`, as NAME: TEXT.");
  for (const variant of variants) {
    if (variants.find(({ name }) => name === variant.name) !== variant)
      throw new UsageError(`ablate makes a variant named "${variant.name}". Rename your own.`);
    try {
      modeNamed(variant.settings.mode, "build");
    } catch (error) {
      throw new UsageError(`variant "${variant.name}": ${messageOf(error)}`);
    }
  }
}
