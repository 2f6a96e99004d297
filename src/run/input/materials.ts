import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import type { Settings } from "../../domain/settings/settings.ts";
import { promptsFolder, stackFolder } from "../../journal/run-folder.ts";
import { EXAMPLES, exampleFiles, keepPrompts, loadPrompts } from "../../roles/prompts.ts";
import { isDependencyFolder } from "../../workspace/files.ts";
import { builtInStack, findOwnStack } from "../../workspace/stacks.ts";
import { type Invocation, platformFolder } from "../store/store.ts";
import { findAssets, keepAssets } from "./assets.ts";

export const ownStacksFolder = (env: NodeJS.ProcessEnv): string => join(platformFolder(env, "config"), "stacks");

/** Checks the user's prompts, examples, assets and stack now, and returns how to copy them into a new run. */
export function gatherMaterials({ env }: Invocation, settings: Settings): (runDir: string) => void {
  const prompts = loadPrompts(settings.prompts);
  const examples = exampleFiles(settings.prompts);
  const assets = settings.assets === undefined ? undefined : findAssets(settings.assets);
  const ownStack = !builtInStack(settings.stack) && findOwnStack(settings.stack, ownStacksFolder(env));
  const isSource = (path: string): boolean => ![".git", ".env"].includes(basename(path)) && !isDependencyFolder(path);
  return (runDir) => {
    keepPrompts(prompts, promptsFolder(runDir));
    for (const file of examples) cpSync(file, join(promptsFolder(runDir), EXAMPLES, basename(file)));
    if (assets) keepAssets(assets, runDir);
    if (ownStack) cpSync(ownStack, stackFolder(runDir), { recursive: true, verbatimSymlinks: true, filter: isSource });
  };
}
