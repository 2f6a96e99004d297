import type { SettingsInput } from "../run/settings.ts";
import type { Invocation } from "../run/store.ts";

export interface Flags {
  json?: boolean;
  config?: string;
  sandbox?: boolean;
  brief?: string;
  dir?: string;
  mode?: string;
  budget?: number;
  rounds?: number;
  model?: string;
  stallTimeout?: number;
}

export function invocation(): Invocation {
  return { env: process.env, cwd: process.cwd() };
}

/** The settings that the user gave as flags. */
export function settingsIn({ mode, budget, rounds, model, stallTimeout, sandbox }: Flags): SettingsInput {
  // The parser reports `sandbox: true` when the flag is absent, which must not outrank a file.
  return { mode, budget, rounds, model, stallTimeout, sandbox: sandbox === false ? false : undefined };
}
