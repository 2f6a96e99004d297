import { UsageError } from "../domain/util/errors.ts";
import type { SettingsInput } from "../run/input/settings.ts";
import { FERRY_BRIEF, ferryScenes } from "./ferry.ts";
import { serveModel } from "./model-server.ts";
import { parallelScenes } from "./parallel-scenes.ts";
import { BRIEF } from "./reading-list.ts";
import { featureScenes, readingListScenes, soloScenes, sprintScenes } from "./reading-list-scenes.ts";
import { nextTurn, type Scene } from "./scenes.ts";
import { studyScenes } from "./study.ts";

export interface Demo {
  brief: string;
  settings: SettingsInput;
  scenes(): Scene[];
}

const DEMOS = new Map<string, Demo>([
  ["continuous", { brief: BRIEF, settings: {}, scenes: readingListScenes }],
  ["sprints", { brief: BRIEF, settings: { mode: "sprints", sweepSeconds: 0 }, scenes: sprintScenes }],
  ["features", { brief: BRIEF, settings: { mode: "features", sweepSeconds: 0 }, scenes: featureScenes }],
  ["parallel", { brief: BRIEF, settings: { mode: "parallel", sweepSeconds: 0 }, scenes: parallelScenes }],
  ["solo", { brief: BRIEF, settings: { mode: "solo" }, scenes: soloScenes }],
  ["design", { brief: FERRY_BRIEF, settings: { mode: "design", stack: "static", rounds: 5 }, scenes: ferryScenes }],
  ["study", { brief: BRIEF, settings: {}, scenes: studyScenes }],
]);

export function demoNamed(name: string): Demo {
  const demo = DEMOS.get(name);
  if (!demo) throw new UsageError(`There is no demo "${name}". Choose one of: ${[...DEMOS.keys()].join(", ")}.`);
  return demo;
}

/** Calls `work` with an environment in which the model is the script, whatever key or address the user has set. */
export async function withScriptedModel<Result>(
  scenes: Scene[],
  env: NodeJS.ProcessEnv,
  work: (env: NodeJS.ProcessEnv) => Promise<Result>,
): Promise<Result> {
  const server = await serveModel((request) => nextTurn(scenes, request));
  const others = Object.entries(env).filter(([name]) => !name.startsWith("ANTHROPIC_"));
  try {
    return await work({
      ...Object.fromEntries(others),
      WHETSTONE_PROVIDER: "anthropic",
      ANTHROPIC_BASE_URL: server.url,
      ANTHROPIC_API_KEY: "scripted-model",
    });
  } finally {
    server.close();
  }
}
