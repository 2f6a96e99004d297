import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Settings } from "../../domain/settings/settings.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { promptsFolder, stackFolder } from "../../journal/run-folder.ts";
import { keepPrompts, loadPrompts } from "../../roles/prompts.ts";
import { assetsFolder } from "../../run/input/assets.ts";
import { gatherMaterials } from "../../run/input/materials.ts";
import type { Invocation } from "../../run/store/store.ts";
import { isInside } from "../../sandbox/mounts.ts";
import { builtInStack } from "../../workspace/stacks.ts";
import { shortHash } from "../short-hash.ts";
import type { Plan, Variant } from "./plan.ts";

// A study keeps its own copy of every prompt, asset and stack, so that neither an edit nor an upgrade changes it
// halfway, and so that a worker needs no file from outside the study's folder.

const ownerOf = (variant: Variant): string => shortHash("variant", variant.name);
const folderOf = (dir: string, owner: string): string => join(dir, "materials", owner);

/** A builder is handed these folders whole. */
function requireCriteriaOutside({ name, settings: { assets, stack } }: Variant, sources: string[]): void {
  for (const [setting, folder] of Object.entries({ assets, stack })) {
    if (!folder || !isAbsolute(folder) || !existsSync(folder)) continue;
    const shown = sources.find((file) => existsSync(file) && isInside(realpathSync(folder), realpathSync(file)));
    if (shown)
      throw new UsageError(
        `${shown} holds criteria, and lies in the \`${setting}\` that the builders of "${name}" are given. Move it out of ${folder}.`,
      );
  }
}

/** Checks the materials now, and returns how to copy them into a new study. */
export function gatherStudyMaterials(
  invocation: Invocation,
  { variants, grader, sources = [] }: Plan,
): (dir: string) => void {
  for (const variant of variants) requireCriteriaOutside(variant, sources);
  const keepers = new Map(variants.map((variant) => [ownerOf(variant), gatherMaterials(invocation, variant.settings)]));
  keepers.set("grader", gatherMaterials(invocation, grader));
  // The planner is asked for criteria in place of a spec.
  const prompts = new Map(loadPrompts(grader.prompts));
  prompts.set("planner", prompts.get("study-criteria") ?? "");
  prompts.set("planner-task", prompts.get("study-criteria-task") ?? "");
  return (dir) => {
    for (const [owner, keep] of keepers) keep(folderOf(dir, owner));
    keepPrompts(prompts, promptsFolder(folderOf(dir, "criteria")));
  };
}

function withKept(settings: Settings, folder: string): Settings {
  return {
    ...settings,
    prompts: promptsFolder(folder),
    assets: settings.assets && assetsFolder(folder),
    stack: builtInStack(settings.stack) ? settings.stack : stackFolder(folder),
  };
}

export const builderSettings = (dir: string, variant: Variant): Settings =>
  withKept(variant.settings, folderOf(dir, ownerOf(variant)));

export const graderSettings = (dir: string, { grader }: Plan, work: "grader" | "criteria" = "grader"): Settings =>
  withKept({ ...grader, restrictPage: true }, folderOf(dir, work));
