import { resolve } from "node:path";
import { demoNamed, withScriptedModel } from "../demo/demo.ts";
import { Paused, UsageError } from "../domain/errors.ts";
import type { Outcome } from "../domain/events.ts";
import { Settings } from "../domain/settings.ts";
import { type RunOptions, resumeRun, startRun } from "../run/run.ts";
import { loadSettings } from "../run/settings.ts";
import { findRun, type RunState, readRun } from "../run/store.ts";
import { readUserFile } from "../run/user-files.ts";
import { type Flags, invocation, settingsIn } from "./flags.ts";
import { showProgress } from "./progress.ts";
import { printRun } from "./screen.ts";

const EXIT_CODES: Record<Outcome | "running", number> = { passed: 0, built: 0, failed: 1, paused: 3, running: 3 };

export async function build(typed: string | undefined, flags: Flags): Promise<void> {
  if (typed !== undefined && flags.brief !== undefined)
    throw new UsageError("Give the brief in quotes or with --brief, not both.");
  const brief = flags.brief === undefined ? (typed ?? "") : readUserFile(resolve(flags.brief), "brief");
  const settings = loadSettings(invocation(), settingsIn(flags), flags.config);
  await attend(flags, (options) => startRun({ brief, dir: flags.dir, settings }, options));
}

export async function resume(id: string | undefined, flags: Flags): Promise<void> {
  const runDir = await findRun(invocation(), id);
  const resumption = { runDir, flags: settingsIn(flags), config: flags.config };
  await attend(flags, (options) => resumeRun(resumption, options), readRun(runDir).history.start.demo);
}

export async function demo(name = "continuous", flags: Flags): Promise<void> {
  const { brief, mode } = demoNamed(name);
  // The script answers the built-in prompts, so only what describes this machine is taken from the user's settings.
  const { browser, sandbox } = loadSettings(invocation(), settingsIn(flags), flags.config);
  const settings = Settings.parse({ mode, browser, sandbox });
  await attend(flags, (options) => startRun({ brief, dir: flags.dir, settings, demo: name }, options), name);
}

/** Shows a run's progress, pauses it on a signal, and ends with its result and exit code. */
async function attend(flags: Flags, run: (options: RunOptions) => Promise<RunState>, script?: string): Promise<void> {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(signal, () => stop.abort(new Paused(`It was stopped by ${signal}.`)));
  const progress = showProgress(process.stderr);
  const options = { ...invocation(), signal: stop.signal, onOpen: progress.open, onEvent: progress.event };
  const running = script
    ? withScriptedModel(demoNamed(script).scenes(), options.env, (env) => run({ ...options, env }))
    : run(options);
  const state = await running.finally(progress.close);
  printRun(state, flags);
  process.exitCode = EXIT_CODES[state.summary.outcome];
}
