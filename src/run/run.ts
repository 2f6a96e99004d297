import { realpathSync } from "node:fs";
import type { Clock } from "../domain/clock.ts";
import { UsageError } from "../domain/errors.ts";
import type { Event } from "../domain/events.ts";
import { type History, roundsDone } from "../domain/history.ts";
import type { Settings } from "../domain/settings.ts";
import { summaryOf } from "../domain/status.ts";
import { openUpstream } from "../gateway/upstream.ts";
import { systemClock } from "../journal/clock.ts";
import { Journal } from "../journal/journal.ts";
import { modeNamed } from "../modes/registry.ts";
import { keepPrompts, loadPrompts } from "../roles/prompts.ts";
import { drive } from "./drive.ts";
import { type Machine, openMachine } from "./machine.ts";
import { changeSettings, type SettingsInput } from "./settings.ts";
import { createRunFolder, type Invocation, type RunState } from "./store.ts";
import { LARGEST_INPUT_BYTES } from "./user-files.ts";
import { promptsFolder } from "./workshop.ts";
import { chooseWorkspace, createWorkspace } from "./workspace-folder.ts";

export interface RunOptions extends Invocation {
  /** Pauses the run. */
  signal?: AbortSignal;
  clock?: Clock;
  /** Called once before the first request, and then for each event. */
  onOpen?(history: History): void;
  onEvent?(event: Event, history: History): void;
}

export interface NewRun {
  brief: string;
  dir?: string;
  settings: Settings;
  /** Names the script, where the model is a scripted one. */
  demo?: string;
}

/** Starts a run and sees it to its end or its next pause. A `UsageError` means that nothing was created or spent. */
export async function startRun(
  { brief: typed, dir: given, settings, demo }: NewRun,
  options: RunOptions,
): Promise<RunState> {
  const brief = typed.trim();
  if (!brief)
    throw new UsageError('The brief is empty. Say what to build: whetstone build "a shift planner for a bakery"');
  if (Buffer.byteLength(brief) > LARGEST_INPUT_BYTES) throw new UsageError("The brief is over the limit of 1 MB.");
  const prompts = loadPrompts(settings.prompts);
  const dir = chooseWorkspace(options, brief, given);
  return withMachine(settings, demo, options, async () => {
    createWorkspace(dir);
    const { id, runDir } = createRunFolder(options);
    keepPrompts(prompts, promptsFolder(runDir));
    const start = { id, brief, dir, cwd: realpathSync(options.cwd), settings, demo };
    return { runDir, journal: await Journal.open(runDir, options.clock ?? systemClock, start) };
  });
}

export interface Resumption {
  runDir: string;
  flags?: SettingsInput;
  config?: string;
}

/** Goes on with a paused or failed run. One that passed is returned as it is. */
export async function resumeRun({ runDir, flags = {}, config }: Resumption, options: RunOptions): Promise<RunState> {
  const journal = await Journal.open(runDir, options.clock ?? systemClock);
  try {
    const { history } = journal;
    const outcome = history.ending?.outcome;
    if (outcome === "passed" || outcome === "built") return { runDir, history, summary: summaryOf(history, false) };
    // A run cannot change what it is halfway.
    const { mode, prompts } = history.settings;
    const settings = { ...changeSettings(options, history.settings, flags, config), mode, prompts };
    const done = roundsDone(history);
    if (flags.rounds !== undefined && flags.rounds <= done) {
      throw new UsageError(`--rounds is the run's total, and it has had ${done}. Give --rounds ${done + 1} or more.`);
    }
    return await withMachine(settings, history.start.demo, options, async () => {
      const granted = flags.rounds === undefined ? [] : [{ type: "rounds-granted" } as const];
      journal.append({ type: "run-resumed" }, { type: "settings-changed", settings }, ...granted);
      return { runDir, journal };
    });
  } finally {
    journal.close();
  }
}

async function withMachine(
  settings: Settings,
  demo: string | undefined,
  options: RunOptions,
  open: () => Promise<{ runDir: string; journal: Journal }>,
): Promise<RunState> {
  const { tests } = modeNamed(settings.mode);
  const upstream = openUpstream(options.env);
  let machine: Machine | undefined;
  let journal: Journal | undefined;
  try {
    machine = await openMachine(options, settings, { browser: tests, toolchain: tests && demo === undefined });
    const opened = await open();
    journal = opened.journal;
    options.onOpen?.(journal.history);
    if (options.onEvent) journal.listen(options.onEvent);
    await drive({ ...opened, machine, upstream, clock: options.clock ?? systemClock, signal: options.signal });
    return { runDir: opened.runDir, history: journal.history, summary: summaryOf(journal.history, false) };
  } finally {
    journal?.close();
    await Promise.all([machine?.browser?.close(), upstream.close()]);
  }
}
