import type { Settings } from "../domain/settings/settings.ts";
import type { Target } from "../domain/settings/target.ts";
import { secretsInUrl } from "../domain/util/secret-rules.ts";
import { Mask } from "../domain/util/secrets.ts";

const CREDENTIALS = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "AWS_BEARER_TOKEN_BEDROCK",
  "AWS_SECRET_ACCESS_KEY",
  "AWS_SESSION_TOKEN",
  "CLOUDSDK_AUTH_ACCESS_TOKEN",
];
const MODEL_KEY = /\bsk-ant-[\w-]{16,}/;

/** Takes keys out of a text. */
export type Redact = (text: string) => string;

/**
 * A report is made to be passed on. The journal masks the app's secrets as a run goes, but a brief, a note or the
 * user's own code may still hold one, or the model's key.
 */
export async function redactorFor(settings: Settings, env: NodeJS.ProcessEnv, target?: Target): Promise<Redact> {
  const mask = (await appSecrets(settings)).add(secretsInUrl(target?.location ?? "")).forCode();
  for (const name of CREDENTIALS) mask.addKeys(name, [env[name]]);
  mask.addShape("ANTHROPIC_API_KEY", MODEL_KEY);
  return (text) => mask.text(text);
}

async function appSecrets(settings: Settings): Promise<Mask> {
  if (settings.appEnv === undefined && settings.login === undefined) return new Mask();
  const { readAppSettings } = await import("../run/input/app-settings.ts");
  // The files may have moved since the run, which must not cost the user a report.
  for (const without of [{}, { login: undefined }, { appEnv: undefined }]) {
    const app = await readAppSettings({ ...settings, ...without }).catch(() => undefined);
    if (app) return app.mask;
  }
  return new Mask();
}

export function redactedJson(value: unknown, redact: Redact): string {
  return JSON.stringify(value, (_key, each: unknown) => (typeof each === "string" ? redact(each) : each));
}
