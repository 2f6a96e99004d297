import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { demoNamed, withScriptedModel } from "../demo/demo.ts";
import { parseDeadline } from "../domain/settings/deadline.ts";
import { Settings } from "../domain/settings/settings.ts";
import { UsageError } from "../domain/util/errors.ts";
import { qaRun } from "../lab/testing/qa.ts";
import { modeNamed } from "../modes/registry.ts";
import { reportedRun } from "../report/reported-run.ts";
import { loadSettings } from "../run/input/settings.ts";
import { readUserFile, readUserInput } from "../run/input/user-files.ts";
import { adviceOnFonts } from "../run/preflight/fonts.ts";
import { type RunOptions, resumeRun, startRun } from "../run/run.ts";
import { type RunState, readRun } from "../run/store/state.ts";
import { findRun } from "../run/store/store.ts";
import { detach, isDetached, reportToParent } from "./detach.ts";
import { exitCodeOf, type Flags, invocation, settingsIn, stopSignal, testRequest } from "./flags.ts";
import { sayAppWarnings } from "./output/app-warnings.ts";
import { printRun } from "./output/last-screen.ts";
import { showProgress } from "./output/progress.ts";
import { say } from "./output/terminal.ts";

export async function build(typed: string | undefined, flags: Flags): Promise<void> {
  const settings = loadSettings(invocation(), settingsIn(flags), flags.config);
  modeNamed(settings.mode, "build");
  if (flags.builders !== undefined && settings.mode !== "parallel")
    throw new UsageError(`--builders is for --mode parallel, and this run's mode is ${settings.mode}.`);
  const brief = await briefIn(typed, flags);
  await attend(flags, (options) => startRun({ brief, dir: flags.dir, settings }, options), { stdin: brief });
}

export async function design(typed: string | undefined, flags: Flags): Promise<void> {
  const given = loadSettings(
    invocation(),
    settingsIn({ ...flags, iterations: flags.iterations ?? flags.rounds }),
    flags.config,
  );
  const settings = { ...given, mode: "design", stack: "static", rounds: given.iterations };
  const brief = await briefIn(typed, flags);
  await attend(flags, (options) => startRun({ brief, dir: flags.dir, settings }, options), { stdin: brief });
}

export async function qa(location: string, flags: Flags): Promise<void> {
  const about = flags.brief === undefined ? undefined : readUserFile(resolve(flags.brief), "brief");
  const run = await qaRun(testRequest(location, flags), flags.criteria ?? "", about);
  await attend(flags, (options) => startRun(run, options));
}

export async function resume(id: string | undefined, flags: Flags): Promise<void> {
  const runDir = await findRun(invocation(), id);
  const resumption = { runDir, flags: settingsIn(flags), config: flags.config };
  await attend(flags, (options) => resumeRun(resumption, options), { script: readRun(runDir).history.start.demo });
}

export async function demo(name = "continuous", flags: Flags): Promise<void> {
  const { brief, settings: own } = demoNamed(name);
  // The script answers the built-in prompts, so only what describes this machine is taken from the user's settings.
  const { browser, sandbox } = loadSettings(invocation(), settingsIn(flags), flags.config);
  const settings = Settings.parse({ stack: "none", ...own, browser, sandbox });
  await attend(flags, (options) => startRun({ brief, dir: flags.dir, settings, demo: name }, options), {
    script: name,
  });
}

async function briefIn(typed: string | undefined, { brief: file }: Flags): Promise<string> {
  if (typed !== undefined && namesFile(typed)) {
    throw new UsageError(`${typed} is a file. To read the brief from it, give it with --brief.`);
  }
  if (file === undefined) return typed ?? "";
  if (typed !== undefined) throw new UsageError("Give the brief in quotes or with --brief, not both.");
  return file === "-" ? readUserInput(process.stdin, "brief") : readUserFile(resolve(file), "brief");
}

/** Or the run would spend its cap on an app for the words "idea.md". */
const namesFile = (text: string): boolean => existsSync(text) && statSync(text).isFile();

/** Shows a run's progress, pauses it on a signal, and ends with its result and exit code. */
async function attend(
  flags: Flags,
  run: (options: RunOptions) => Promise<RunState>,
  { script, stdin }: { script?: string; stdin?: string } = {},
): Promise<void> {
  const until = flags.until === undefined ? undefined : parseDeadline(flags.until, Date.now());
  if (flags.detach && !isDetached()) {
    const state = readRun(await findRun(invocation(), await detach(stdin)));
    await sayAppWarnings(state.history.settings);
    return printRun(state, flags);
  }

  const progress = await showProgress(process.stderr, "Ctrl-C pauses the run.");
  const options: RunOptions = {
    ...invocation(),
    until,
    signal: stopSignal(),
    onPreparing: say,
    onOpen(history) {
      progress.open(history);
      const advice = adviceOnFonts(history.start.brief, process.env);
      if (advice) console.error(advice);
      reportToParent({ run: history.start.id });
    },
    onEvent: progress.event,
  };
  const attended = (given: RunOptions): Promise<RunState> =>
    (script
      ? withScriptedModel(demoNamed(script).scenes(), given.env, (env) => run({ ...given, env }))
      : run(given)
    ).finally(progress.close);
  const { state, areReportsWritten } = await reportedRun(attended, options, { out: flags.out, onWarning: say });
  reportToParent({ run: state.summary.run });
  printRun(state, flags);
  process.exitCode = exitCodeOf(state.summary.outcome, areReportsWritten);
}
