import { resolve } from "node:path";
import type { z } from "zod";
import { type CustomMode, settingFor } from "./domain/ports/custom-mode.ts";
import type { BaselineOptions, CheckReport, QaDetails, SweepReport } from "./domain/ports/test-results.ts";
import type { Settings as AllSettings } from "./domain/settings/settings.ts";
import type { Event } from "./domain/state/events.ts";
import type { Outcome } from "./domain/state/outcome.ts";
import type { RunSummary } from "./domain/state/status.ts";
import { messageOf, Paused, UsageError } from "./domain/util/errors.ts";
import type { ProbeRequest } from "./lab/testing/probe.ts";
import { qaDetails, qaRun } from "./lab/testing/qa.ts";
import { modeNamed } from "./modes/registry.ts";
import type { WantedReports } from "./report/files.ts";
import { reportedRun } from "./report/reported-run.ts";
import { withPathsFrom } from "./run/input/setting-paths.ts";
import { loadSettings, type SettingsInput } from "./run/input/settings.ts";
import { type NewRun, type RunOptions, resumeRun, startRun } from "./run/run.ts";
import { type RunState, readRun } from "./run/store/state.ts";
import { findRun } from "./run/store/store.ts";

export type { Crew } from "./domain/ports/crew.ts";
export type { CustomJob as Job, CustomMode as Mode } from "./domain/ports/custom-mode.ts";
export type { ReplayedCheck } from "./domain/ports/test-results.ts";
export type { Finding } from "./domain/qa/finding.ts";
export type { Review } from "./domain/qa/stopping.ts";
export type { SweepFinding } from "./domain/qa/sweep-finding.ts";
export type { Spec } from "./domain/spec/spec.ts";
export type { Stage } from "./domain/spec/stage.ts";
export type { Event, EventOf } from "./domain/state/events.ts";
export type { Ending, Outcome } from "./domain/state/outcome.ts";
export { Paused, UsageError } from "./domain/util/errors.ts";
export { rounds } from "./modes/rounds.ts";

/** What a settings file holds. Any part may be left out, at any depth. */
export type Settings = z.input<typeof AllSettings>;

interface CommonOptions {
  /** These outrank `config`, which outranks the user's own `whetstone.yaml`. */
  settings?: Settings;
  /** A YAML file of settings. */
  config?: string;
  /** Pauses a run. `check` and `sweep` stop, and reject with its reason. */
  signal?: AbortSignal;
  /** Holds the model key and `WHETSTONE_HOME`. It is `process.env` unless set. */
  env?: Record<string, string | undefined>;
  /** Where relative paths start. It is `process.cwd()` unless set. */
  cwd?: string;
}

export interface Options extends CommonOptions {
  /** A loop of your own, in place of the built-in one that `settings.mode` names. Give it to `resume` too. */
  mode?: CustomMode;
  /** When the run must have stopped. It holds across resumes. */
  until?: Date;
  /** Gets each event as the journal records it. It is not awaited, and if it fails the run pauses. */
  onEvent?(event: Event): unknown;
}

export interface BuildOptions extends Options {
  /** A new folder for the app, or a repository to change. It is a folder named for the brief unless set. */
  dir?: string;
}

export interface CheckOptions extends CommonOptions {
  /** A command that gives the app at a URL fresh data. */
  reset?: string;
  /** Where the pages of the app in a folder begin, such as /admin/. */
  path?: string;
  /** Reports to write: .html, .md or JUnit .xml. */
  out?: string[];
}

interface ExploreOptions extends CheckOptions {
  /** Lets it change the data of an app at a URL. */
  allowWrites?: boolean;
}

export interface SweepOptions extends ExploreOptions, BaselineOptions {}

export interface QaOptions extends ExploreOptions, Omit<Options, "mode"> {
  /** What the app is for, in the light of which its criteria are read. */
  brief?: string;
}

/** What `whetstone build --json` prints. */
export interface Result extends RunSummary {
  outcome: Outcome;
}

interface Warned {
  /** What the command would have said on standard error, such as that a report could not be written. */
  warnings: string[];
}

export interface QaResult extends Result, QaDetails, Warned {}
export interface CheckResult extends CheckReport, Warned {}
export interface SweepResult extends SweepReport, Warned {}

/** Builds an app from a brief. Resolves when the run ends or pauses; rejects with a `UsageError` before any spend. */
export async function build(brief: string, options: BuildOptions = {}): Promise<Result> {
  if (typeof brief !== "string") throw new UsageError('Give the brief first: build("a shift planner", { dir }).');
  const given = checked(options, [...RUN_OPTIONS, "mode", "dir"]);
  const settings = loadSettings(given, given.settings, given.config);
  if (options.mode) settings.mode = settingFor(options.mode);
  else modeNamed(settings.mode, "build");
  return (await attend(options, starting({ brief, dir: options.dir, settings }))).summary as Result;
}

/** Goes on with a paused or failed run, and repeats no finished step. */
export async function resume(id: string, options: Options = {}): Promise<Result> {
  const { settings, config, ...invocation } = checked(options, [...RUN_OPTIONS, "mode", "dir"]);
  const runDir = await findRun(invocation, id);
  if (readRun(runDir).history.start.demo !== undefined)
    throw new UsageError(`That run is a demo, with a scripted model. Go on with: whetstone resume ${id}`);
  return (await attend(options, (run) => resumeRun({ runDir, flags: settings, config }, run))).summary as Result;
}

/** Has the evaluator test the app at a URL or in a folder against criteria: a list, or the path of a file of them. */
export async function qa(
  app: string,
  criteria: string | readonly string[],
  options: QaOptions = {},
): Promise<QaResult> {
  const { request, warnings } = requestFor(app, options, [...RUN_OPTIONS, "allowWrites", "brief"]);
  if (!isTexts(criteria)) throw new UsageError('Give the criteria after the app: qa("./shop", ["A basket is kept."]).');
  const { summary, history } = await attend(options, starting(await qaRun(request, criteria, options.brief)), request);
  return { ...(summary as Result), ...qaDetails(history), warnings: [...history.warnings, ...warnings] };
}

/** Replays the checks in files and folders on the app at a URL or in a folder. It needs no model. */
export async function check(
  app: string,
  checks: string | readonly string[],
  options: CheckOptions = {},
): Promise<CheckResult> {
  const { request, warnings } = requestFor(app, options, []);
  if (!isTexts(checks))
    throw new UsageError('Give the paths of the checks after the app: check("./shop", "e2e/checks").');
  const paths = [checks].flat().map((path) => (options.cwd === undefined ? path : resolve(options.cwd, path)));
  return { ...(await (await import("./lab/testing/check.ts")).checkApp(request, paths)).result, warnings };
}

/** Looks for crashes, dead controls and other defects in the app at a URL or in a folder. It needs no model. */
export async function sweep(app: string, options: SweepOptions = {}): Promise<SweepResult> {
  const { request, warnings } = requestFor(app, options, ["allowWrites", "baseline", "updateBaseline"]);
  return { ...(await (await import("./lab/testing/sweep.ts")).sweepApp(request, options)).result, warnings };
}

const COMMON_OPTIONS = ["settings", "config", "signal", "env", "cwd"];
const RUN_OPTIONS = ["until", "onEvent"];

const isTexts = (value: unknown): boolean => [value].flat().every((each) => typeof each === "string");

/** Refuses wrong options, and fills in those that every function takes. `own` names the others that this one does. */
function checked(options: Options, own: string[]): Pick<ProbeRequest, "env" | "cwd" | "settings" | "config"> {
  const { env = process.env, cwd = ".", settings = {}, config, signal, mode, until } = options;
  // A `budget` that was silently passed over would cost its author money.
  const unknown = Object.keys(options).find((name) => ![...COMMON_OPTIONS, ...own].includes(name));
  if (unknown) throw new UsageError(`"${unknown}" is not an option. A setting goes in \`settings\`.`);
  signal?.throwIfAborted();
  if (mode !== undefined && !(/^[\w-]+$/.test(mode.name ?? "") && typeof mode.run === "function")) {
    throw new UsageError(
      "`mode` takes { name, run }, with a name of letters, digits, - and _. Name a built-in mode in `settings.mode`.",
    );
  }
  if (until !== undefined && !(until instanceof Date && until.getTime() > Date.now()))
    throw new UsageError("`until` takes a Date in the future.");
  return { env, cwd: resolve(cwd), config, settings: withPathsFrom(cwd, settings) as SettingsInput };
}

function requestFor(location: string, options: ExploreOptions, own: string[]): Warned & { request: ProbeRequest } {
  if (typeof location !== "string") throw new UsageError("Give the app first: its URL, or the path of its folder.");
  const given = checked(options, ["reset", "path", "out", ...own]);
  const { reset, path, allowWrites, out, signal = new AbortController().signal } = options;
  const warnings: string[] = [];
  const request = {
    ...given,
    target: { location, reset, path, allowWrites },
    out: out && [out].flat().map((file) => resolve(given.cwd, file)),
    signal,
    onWarning: (text: string) => void warnings.push(text),
  };
  return { request, warnings };
}

/** The first event is in the journal before anyone can listen, and it names the run. */
const starting =
  (run: NewRun) =>
  (options: RunOptions): Promise<RunState> =>
    startRun(run, {
      ...options,
      onOpen(history) {
        options.onOpen?.(history);
        options.onEvent?.(history.start, history);
      },
    });

async function attend(
  { env = process.env, cwd = ".", mode, signal, until, onEvent }: Options,
  run: (options: RunOptions) => Promise<RunState>,
  reports: WantedReports = { onWarning() {} },
): Promise<RunState> {
  const pause = new AbortController();
  // Whatever the caller's reason, it is no fault of the harness.
  const stop = (): void => pause.abort(new Paused("It was stopped by its signal."));
  if (signal?.aborted) stop();
  signal?.addEventListener("abort", stop);
  const listen = async (event: Event): Promise<unknown> => onEvent?.(structuredClone(event));
  const options: RunOptions = {
    env,
    cwd: resolve(cwd),
    customMode: mode,
    until: until?.getTime(),
    signal: pause.signal,
    onEvent: (event) =>
      void listen(event).catch((error) => pause.abort(new Paused(`onEvent failed: ${messageOf(error)}`))),
  };
  try {
    return (await reportedRun(run, options, reports)).state;
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}
