import { resolve } from "node:path";
import type { z } from "zod";
import { type CustomMode, settingFor } from "./domain/ports/custom-mode.ts";
import type { Settings as AllSettings } from "./domain/settings/settings.ts";
import type { Event } from "./domain/state/events.ts";
import type { Outcome } from "./domain/state/outcome.ts";
import type { RunSummary } from "./domain/state/status.ts";
import { messageOf, Paused, UsageError } from "./domain/util/errors.ts";
import { modeNamed } from "./modes/registry.ts";
import { withPathsFrom } from "./run/input/setting-paths.ts";
import { loadSettings, type SettingsInput } from "./run/input/settings.ts";
import { type RunOptions, resumeRun, startRun } from "./run/run.ts";
import { readRun } from "./run/store/state.ts";
import { findRun } from "./run/store/store.ts";

export type { Crew } from "./domain/ports/crew.ts";
export type { CustomJob as Job, CustomMode as Mode } from "./domain/ports/custom-mode.ts";
export type { Review } from "./domain/qa/stopping.ts";
export type { Spec } from "./domain/spec/spec.ts";
export type { Stage } from "./domain/spec/stage.ts";
export type { Event, EventOf } from "./domain/state/events.ts";
export type { Ending, Outcome } from "./domain/state/outcome.ts";
export { Paused, UsageError } from "./domain/util/errors.ts";
export { rounds } from "./modes/rounds.ts";

/** What a settings file holds. Any part may be left out, at any depth. */
export type Settings = z.input<typeof AllSettings>;

export interface Options {
  /** These outrank `config`, which outranks the user's own `whetstone.yaml`. */
  settings?: Settings;
  /** A YAML file of settings. */
  config?: string;
  /** A loop of your own, in place of the built-in one that `settings.mode` names. Give it to `resume` too. */
  mode?: CustomMode;
  /** Pauses the run. */
  signal?: AbortSignal;
  /** When the run must have stopped. It holds across resumes. */
  until?: Date;
  /** Gets each event as the journal records it. It is not awaited, and if it fails the run pauses. */
  onEvent?(event: Event): unknown;
  /** Holds the model key and `WHETSTONE_HOME`. It is `process.env` unless set. */
  env?: Record<string, string | undefined>;
  /** Where relative paths start. It is `process.cwd()` unless set. */
  cwd?: string;
}

export interface BuildOptions extends Options {
  /** A new folder for the app, or a repository to change. It is a folder named for the brief unless set. */
  dir?: string;
}

/** What `whetstone build --json` prints. */
export interface Result extends RunSummary {
  outcome: Outcome;
}

/** Builds an app from a brief. Resolves when the run ends or pauses; rejects with a `UsageError` before any spend. */
export async function build(brief: string, options: BuildOptions = {}): Promise<Result> {
  if (typeof brief !== "string") throw new UsageError('Give the brief first: build("a shift planner", { dir }).');
  const run = runOptions(options);
  const settings = loadSettings(run, settingsIn(options, run), options.config);
  if (options.mode) settings.mode = settingFor(options.mode);
  else modeNamed(settings.mode, "build");
  // The first event is in the journal before anyone can listen, and it names the run.
  run.onOpen = (history) => run.onEvent?.(history.start, history);
  return (await startRun({ brief, dir: options.dir, settings }, run)).summary as Result;
}

/** Goes on with a paused or failed run, and repeats no finished step. */
export async function resume(id: string, options: Options = {}): Promise<Result> {
  const run = runOptions(options);
  const runDir = await findRun(run, id);
  if (readRun(runDir).history.start.demo !== undefined)
    throw new UsageError(`That run is a demo, with a scripted model. Go on with: whetstone resume ${id}`);
  return (await resumeRun({ runDir, flags: settingsIn(options, run), config: options.config }, run)).summary as Result;
}

const settingsIn = ({ settings = {} }: Options, { cwd }: RunOptions): SettingsInput =>
  withPathsFrom(cwd, settings) as SettingsInput;

function runOptions(options: BuildOptions): RunOptions {
  const { env = process.env, cwd = ".", mode, signal, until, onEvent, dir, settings, config, ...rest } = options;
  // A `budget` that was silently passed over would cost its author money.
  const [unknown] = Object.keys(rest);
  if (unknown) throw new UsageError(`"${unknown}" is not an option. A setting goes in \`settings\`.`);
  signal?.throwIfAborted();
  if (mode !== undefined && !(/^[\w-]+$/.test(mode.name ?? "") && typeof mode.run === "function")) {
    throw new UsageError(
      "`mode` takes { name, run }, with a name of letters, digits, - and _. Name a built-in mode in `settings.mode`.",
    );
  }
  if (until !== undefined && !(until instanceof Date && until.getTime() > Date.now()))
    throw new UsageError("`until` takes a Date in the future.");

  const pause = new AbortController();
  // Whatever the caller's reason, it is no fault of the harness.
  const stop = (): void => pause.abort(new Paused("It was stopped by its signal."));
  signal?.addEventListener("abort", stop);
  const listen = async (event: Event): Promise<unknown> => onEvent?.(structuredClone(event));
  return {
    env,
    cwd: resolve(cwd),
    customMode: mode,
    until: until?.getTime(),
    signal: pause.signal,
    onEvent: (event) =>
      void listen(event).catch((error) => pause.abort(new Paused(`onEvent failed: ${messageOf(error)}`))),
    async onClose(state) {
      signal?.removeEventListener("abort", stop);
      await (await import("./report/write-on-close.ts")).writeReportOnClose(state, env);
    },
  };
}
