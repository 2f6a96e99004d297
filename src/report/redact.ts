import type { Settings } from "../domain/settings/settings.ts";
import { Mask } from "../domain/util/secrets.ts";

const MODEL_KEY = /\bsk-ant-[\w-]{16,}/g;
/** Anything shorter is a placeholder or a plain word. */
const SHORTEST_KEY = 8;

/** Takes keys out of a text. */
export type Redact = (text: string) => string;

/**
 * A report is made to be passed on. The journal masks the app's secrets as a run goes, but a brief, a note or the
 * user's own code may still hold one, or the model's key.
 */
export async function redactorFor(settings: Settings, env: NodeJS.ProcessEnv): Promise<Redact> {
  const { ANTHROPIC_API_KEY = "", ANTHROPIC_AUTH_TOKEN = "" } = env;
  const keys = new Mask(
    { ANTHROPIC_API_KEY: ANTHROPIC_API_KEY.trim(), ANTHROPIC_AUTH_TOKEN: ANTHROPIC_AUTH_TOKEN.trim() },
    (_name, value) => value.length >= SHORTEST_KEY,
  );
  const app = await appSecrets(settings);
  return (text) => app.text(keys.text(text)).replace(MODEL_KEY, "[ANTHROPIC_API_KEY]");
}

async function appSecrets(settings: Settings): Promise<Mask> {
  if (settings.appEnv === undefined && settings.login === undefined) return new Mask();
  const { readAppSettings } = await import("../run/input/app-settings.ts");
  // The files may have moved since the run, which must not cost the user a report.
  return (await readAppSettings(settings).catch(() => undefined))?.mask.forCode() ?? new Mask();
}

export function redactedJson(value: unknown, redact: Redact): string {
  return JSON.stringify(value, (_key, each: unknown) => (typeof each === "string" ? redact(each) : each));
}
