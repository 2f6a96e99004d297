import type { RunSummary } from "./domain/status.ts";
import { type RunOptions, resumeRun, startRun } from "./run/run.ts";
import { loadSettings, type SettingsInput } from "./run/settings.ts";
import { findRun } from "./run/store.ts";

export { UsageError } from "./domain/errors.ts";
export type { Event } from "./domain/events.ts";
export type { RunSummary } from "./domain/status.ts";

export interface Options extends Partial<RunOptions> {
  settings?: SettingsInput;
}

const withDefaults = (options: Options): RunOptions => ({ env: process.env, cwd: process.cwd(), ...options });

/** Builds an app from a brief. Resolves when the run ends or pauses; rejects with a `UsageError` before any spend. */
export async function build(brief: string, options: Options & { dir?: string } = {}): Promise<RunSummary> {
  const run = withDefaults(options);
  const settings = loadSettings(run, options.settings ?? {});
  return (await startRun({ brief, dir: options.dir, settings }, run)).summary;
}

/** Goes on with a paused or failed run. */
export async function resume(id: string, options: Options = {}): Promise<RunSummary> {
  const run = withDefaults(options);
  return (await resumeRun({ runDir: await findRun(run, id), flags: options.settings }, run)).summary;
}
