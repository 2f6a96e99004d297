import { readFileSync } from "node:fs";
import { modelOf } from "../../domain/settings/role-models.ts";
import { Settings } from "../../domain/settings/settings.ts";
import { exampleFiles, loadPrompts } from "../../roles/prompts.ts";
import { shortHash } from "../short-hash.ts";
import type { Dataset } from "./specimen.ts";

/** The user's settings, for a run of the evaluator alone. A fallback model would be measured in its place. */
export function evaluatorSettings(given: Settings, { isForeign }: Dataset): Settings {
  const { fallbackModel: _, ...evaluator } = given.roles.evaluator ?? {};
  return Settings.parse({
    ...given,
    mode: "qa",
    rounds: 1,
    stack: "none",
    parts: { ...given.parts, evaluator: true },
    roles: { evaluator },
    reviewPlan: false,
    appEnv: isForeign ? undefined : given.appEnv,
    ...{ fallbackModel: undefined, onEnd: undefined, login: undefined, assets: undefined },
  });
}

/** Changes with whatever changes the evaluator's judgement. */
export function fingerprintOf(settings: Settings): string {
  const { effort, roles, parts, sweepSeconds, prompts } = settings;
  const examples = exampleFiles(prompts).map((file) => readFileSync(file, "base64"));
  const model = modelOf(settings, "evaluator");
  return shortHash(model, effort, roles, parts, sweepSeconds, [...loadPrompts(prompts)], examples);
}
