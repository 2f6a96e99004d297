import type { Settings } from "../../domain/settings/settings.ts";
import type { History } from "../../domain/state/history.ts";
import { limitReached } from "../../domain/state/limits.ts";
import { dollars } from "../../domain/state/spend.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { cacheFolder } from "../../journal/run-folder.ts";
import { type NewRun, type RunOptions, resumeRun, startRun } from "../../run/run.ts";
import { isFinished } from "../../run/store/control.ts";
import { type RunState, readRun } from "../../run/store/state.ts";
import { remove } from "../../workspace/files.ts";
import { reserve } from "./budget.ts";
import { type JobRecord, type Purpose, readRecord, runFolder, type Study, spentBy, writeRecord } from "./folder.ts";
import type { Host } from "./host.ts";

/** The study's cap does not cover the next run. */
export class Unfunded extends Error {}

export interface Order extends NewRun {
  purpose: Purpose;
  /** Money for later runs of this job, without which this one would be wasted. */
  holdBackUsd?: number;
  /** Makes the folder ready, if the run is a new one. */
  prepare?(): Promise<void>;
  /** Called after a new run has taken its folder, and before its first request. */
  onBegun?(): void;
}

/** One brief's criteria or one cell, in the hands of the one process that holds its lock. */
export class StudyJob {
  readonly study: Study;
  readonly id: string;
  readonly host: Host;
  readonly record: JobRecord;

  constructor(study: Study, id: string, host: Host) {
    this.study = study;
    this.id = id;
    const hidden = [host.cwd, ...(study.plan.sources ?? [])];
    this.host = { ...host, cwd: study.dir, hidden, env: { ...host.env, WHETSTONE_HOME: study.store } };
    this.record = readRecord(study.dir, id);
  }

  note(changes: Partial<JobRecord> = {}): void {
    writeRecord(this.study.dir, this.id, Object.assign(this.record, changes));
  }

  onThisMachine(settings: Settings): Settings {
    return {
      ...settings,
      ...this.host.settings,
      stallTimeout: settings.stallTimeout ?? this.host.settings.stallTimeout,
    };
  }

  /** The next order for this purpose starts a new run. */
  giveUp(purpose: Purpose): void {
    const entry = this.#entry(purpose);
    if (entry) entry.isVoid = true;
    this.note();
  }

  /** Starts or resumes a run, and returns once it has ended or spent its own cap. Any other pause is thrown. */
  async run({ purpose, holdBackUsd = 0, prepare, onBegun, ...order }: Order): Promise<RunState> {
    const settings = this.onThisMachine(order.settings);
    const earlier = this.#earlier(purpose);
    if (earlier && (isFinished(earlier) || (isAtCap(earlier) && earlier.history.settings.budget >= settings.budget)))
      return earlier;

    const reservedUsd = spentBy(this.record) - (earlier?.history.spend.usd ?? 0) + settings.budget + holdBackUsd;
    if (!(await reserve(this.study.dir, this.id, reservedUsd, () => this.note({ reservedUsd })))) throw new Unfunded();

    const { settings: _, ...machine } = this.host;
    const options: RunOptions = {
      ...machine,
      onOpen: (history) => {
        if (earlier) return;
        onBegun?.();
        this.note({ runs: [...this.record.runs, { purpose, id: history.start.id, usd: 0 }] });
      },
      onEvent: ({ type }, history) => type === "spent" && this.#tally(purpose, history),
    };
    if (!earlier) await prepare?.();
    const state = earlier
      ? await resumeRun(
          {
            runDir: earlier.runDir,
            flags: { ...this.host.settings, stallTimeout: settings.stallTimeout, budget: settings.budget },
          },
          options,
        )
      : await startRun({ ...order, settings, demo: this.study.plan.demo }, options);
    if (state.summary.outcome === "paused" && !isAtCap(state)) throw new Error(state.summary.reason);
    // Hundreds of megabytes a run, and a study has many.
    await remove(cacheFolder(state.runDir));
    return state;
  }

  #entry(purpose: Purpose): JobRecord["runs"][number] | undefined {
    return this.record.runs.find((run) => run.purpose === purpose && !run.isVoid);
  }

  #tally(purpose: Purpose, { spend }: History): void {
    const entry = this.#entry(purpose);
    if (entry) entry.usd = spend.usd;
    this.note();
  }

  /** A run that was deleted or damaged is given up, and what it spent still counts. */
  #earlier(purpose: Purpose): RunState | undefined {
    const entry = this.#entry(purpose);
    if (!entry) return undefined;
    try {
      const state = readRun(runFolder(this.study, entry.id));
      this.#tally(purpose, state.history);
      return state;
    } catch (error) {
      if (!(error instanceof UsageError) && (error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
      this.giveUp(purpose);
      return undefined;
    }
  }
}

/** Whether it paused for its own cap, and not for a fault or a stop that happened to come near it. */
export function isAtCap({ history, summary }: RunState): boolean {
  const limit = limitReached(history, 0, true);
  return summary.outcome === "paused" && limit !== undefined && summary.reason.includes(limit.message);
}

export function graderCapSpent({ study }: StudyJob): Error {
  return new Error(
    `The grader's cap of ${dollars(study.plan.grader.budget)} is spent. Raise \`grader.budget\` in the study file.`,
  );
}
