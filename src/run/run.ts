import { realpathSync } from "node:fs";
import type { Clock } from "../domain/ports/clock.ts";
import { type CustomMode, customModeName, resumeInProgram } from "../domain/ports/custom-mode.ts";
import type { Settings } from "../domain/settings/settings.ts";
import { shownLocation, type Target } from "../domain/settings/target.ts";
import type { Spec } from "../domain/spec/spec.ts";
import type { Event, NewEvent } from "../domain/state/events.ts";
import type { History } from "../domain/state/history.ts";
import { roundsInStage } from "../domain/state/ledger.ts";
import { summaryOf } from "../domain/state/status.ts";
import { UsageError } from "../domain/util/errors.ts";
import { systemClock } from "../journal/clock.ts";
import { Journal } from "../journal/journal.ts";
import { keepOverview } from "../journal/overview-cache.ts";
import { EVERYTHING, type ModeEntry, modeNamed } from "../modes/registry.ts";
import { type Survey, surveyRepository } from "../workspace/user-repository.ts";
import { runOnEnd } from "./deliver/on-end.ts";
import { checkOut, requireDestination, secretsOf } from "./deliver/repository.ts";
import type { Execution } from "./execute.ts";
import { gatherMaterials } from "./input/materials.ts";
import { changeSettings, type SettingsInput } from "./input/settings.ts";
import { LARGEST_INPUT_BYTES } from "./input/user-files.ts";
import { claimWorkspace, createWorkspace, reclaimWorkspace } from "./input/workspace-folder.ts";
import { requireCredentialsOutside } from "./preflight/cloud-credentials.ts";
import { requireGit } from "./preflight/git.ts";
import { type Machine, openMachine } from "./preflight/machine.ts";
import { keepGitSettings } from "./resume/git-settings.ts";
import { interruptionOf } from "./resume/interruption.ts";
import { requireOwnFolder } from "./resume/reused-folder.ts";
import type { FolderLock } from "./store/folder-lock.ts";
import { type RunState, stateOf } from "./store/state.ts";
import { createRunFolder, type Invocation } from "./store/store.ts";

const MANY_FILES = 2000;

export interface RunOptions extends Invocation {
  /** Pauses the run. */
  signal?: AbortSignal;
  /** The time, in milliseconds since 1970, by which the run must have stopped. It holds across resumes, until `Infinity` clears it. */
  until?: number;
  /** The code of the mode that the run's settings name, where the user wrote it. */
  customMode?: CustomMode;
  clock?: Clock;
  /** Told of slow work that comes before the run has a journal. */
  onPreparing?(text: string): void;
  /** Called once, before the first request. */
  onOpen?(history: History): void;
  onEvent?(event: Event, history: History): void;
  /** Called once the run has ended or paused, before the user's `onEnd` command. */
  onClose?(state: RunState): Promise<void>;
}

export interface NewRun {
  brief: string;
  dir?: string;
  /** An app to test in place of one to build. */
  target?: Target;
  settings: Settings;
  /** Names the script, where the model is a scripted one. */
  demo?: string;
  /** Criteria that are already marked, so that every app in a study is held to the very same ones. */
  spec?: Spec;
}

/** Starts a run and sees it to its end or its next pause. A `UsageError` means that nothing was spent. */
export async function startRun(
  { brief: typed, dir: given, spec, ...run }: NewRun,
  options: RunOptions,
): Promise<RunState> {
  const brief = typed.trim();
  if (!brief)
    throw new UsageError('The brief is empty. Say what to build: whetstone build "a shift planner for a bakery"');
  if (Buffer.byteLength(brief) > LARGEST_INPUT_BYTES) throw new UsageError("The brief is over the limit of 1 MB.");
  const keepMaterials = gatherMaterials(options, run.settings);
  const { dir, isNew, unlock } = run.target
    ? { dir: shownLocation(run.target), isNew: true, unlock: undefined }
    : claimWorkspace(options, brief, given);
  try {
    const survey = isNew ? undefined : await surveyForChange(options, dir, run);
    if (survey && survey.files.length > MANY_FILES)
      options.onPreparing?.(`Copying the repository's ${survey.files.length.toLocaleString("en")} files.`);
    // A repository needs its own tools, not a stack's.
    const settings = survey ? { ...run.settings, stack: "none" } : run.settings;
    return await withMachine({ ...run, dir, settings, unlock }, options, async ({ git, app }) => {
      if (!run.target) createWorkspace(dir);
      const { id, runDir } = createRunFolder(options);
      keepMaterials(runDir);
      const secrets = secretsOf(settings, app.mask);
      const repository =
        survey && (await checkOut({ program: git, env: options.env }, survey, secrets, { runDir, id }));
      const start = {
        id,
        brief,
        dir,
        cwd: realpathSync(options.cwd),
        ...run,
        settings,
        repository,
        tiesLooseEnds: true,
        improvesAfterPass: true,
      };
      const journal = await Journal.open(runDir, options.clock ?? systemClock, start);
      if (spec) journal.append({ type: "spec-written", spec });
      if (options.until) journal.append(deadlineSet(options.until));
      return { runDir, journal };
    });
  } finally {
    unlock?.();
  }
}

const deadlineSet = (until: number): NewEvent => ({
  type: "deadline-set",
  until: Number.isFinite(until) ? until : undefined,
});

async function surveyForChange(
  options: RunOptions,
  dir: string,
  { settings, demo }: Pick<NewRun, "settings" | "demo">,
): Promise<Survey> {
  if (demo === undefined && modeOf(settings, options).command === "build") {
    return surveyRepository({ program: await requireGit(options), env: options.env }, dir);
  }
  throw new UsageError(
    `${dir} already holds files, and Whetstone will not overwrite them. Give --dir a new or empty folder.`,
  );
}

export interface Resumption {
  runDir: string;
  flags?: SettingsInput;
  config?: string;
}

/** Goes on with a paused or failed run. One that passed is returned as it is. */
export async function resumeRun({ runDir, flags = {}, config }: Resumption, options: RunOptions): Promise<RunState> {
  const journal = await Journal.open(runDir, options.clock ?? systemClock);
  let unlock: FolderLock | undefined;
  try {
    const { history } = journal;
    const outcome = history.ending?.outcome;
    if (outcome === "passed" || outcome === "built") return stateOf(runDir, history);
    requireSameMode(history, options.customMode);
    // A run cannot change what it is halfway.
    const { mode, prompts, assets, parts, stack } = history.settings;
    const settings = {
      ...changeSettings(options, history.settings, flags, config),
      mode,
      prompts,
      assets,
      parts,
      stack,
    };
    const done = roundsInStage(history.ledger);
    if (flags.rounds !== undefined && flags.rounds <= done) {
      throw new UsageError(`--rounds is the total, and ${done} are done. Give --rounds ${done + 1} or more.`);
    }
    await requireDestination(options, history);
    unlock = reclaimWorkspace(history.start);
    return await withMachine({ ...history.start, settings, unlock }, options, async ({ git }) => {
      await requireOwnFolder(options, git, runDir, history);
      const interruption = interruptionOf(runDir, history);
      await keepGitSettings(git, runDir, history);
      const events: NewEvent[] = [{ type: "run-resumed" }, { type: "settings-changed", settings }];
      if (flags.rounds !== undefined) events.push({ type: "rounds-granted" });
      if (options.until) events.push(deadlineSet(options.until));
      journal.append(...events);
      return { runDir, journal, interruption };
    });
  } finally {
    unlock?.();
    journal.close();
  }
}

function requireSameMode({ start, settings }: History, given: CustomMode | undefined): void {
  const name = customModeName(settings);
  if (name === given?.name) return;
  throw new UsageError(
    name === undefined
      ? `That run is in the built-in mode "${settings.mode}", and cannot change it. Leave \`mode\` out.`
      : `That run is in a mode of your own. To go on, call ${resumeInProgram(start.id, name)}.`,
  );
}

function modeOf(settings: Settings, { customMode }: RunOptions): Omit<ModeEntry, "run"> {
  return customMode ? { command: "build", needs: EVERYTHING } : modeNamed(settings.mode);
}

async function withMachine(
  {
    dir,
    settings,
    demo,
    target,
    unlock,
  }: Pick<NewRun, "settings" | "demo" | "target"> & { dir: string; unlock?: FolderLock },
  options: RunOptions,
  open: (machine: Machine) => Promise<Pick<Execution, "runDir" | "journal" | "interruption">>,
): Promise<RunState> {
  const { needs } = modeOf(settings, options);
  requireCredentialsOutside(dir, options.env);
  // The SDK and the rest take a second to load, and bad input is refused before this.
  const upstream = (await import("../gateway/upstream.ts")).openUpstream(options.env);
  const { execute } = await import("./execute.ts");
  let machine: Machine | undefined;
  let journal: Journal | undefined;
  let state: RunState;
  try {
    machine = await openMachine(
      options,
      settings,
      { ...needs, toolchain: needs.toolchain && demo === undefined },
      target,
    );
    const opened = await open(machine);
    journal = opened.journal;
    journal.mask = machine.app.mask;
    options.onOpen?.(journal.history);
    if (options.onEvent) journal.listen(options.onEvent);
    const { clock = systemClock, signal, customMode } = options;
    const ending = await execute({ ...opened, invocation: options, machine, upstream, clock, signal, customMode });
    state = stateOf(opened.runDir, journal.history, { ...summaryOf(journal.history, false), ...ending });
    if (journal.history.ending) keepOverview(opened.runDir, state.overview);
  } finally {
    await Promise.all([machine?.browser?.close(), upstream.close()]);
    // Before the run is seen to have stopped, since whoever waits for that may start the next.
    unlock?.();
    journal?.close();
  }
  await options.onClose?.(state);
  await runOnEnd(state, options.env);
  return state;
}
