import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dollars } from "../../domain/state/spend.ts";
import { Paused, UsageError } from "../../domain/util/errors.ts";
import { takeLock } from "../../journal/lock.ts";
import { cacheFolder } from "../../journal/run-folder.ts";
import { holdsFiles } from "../../run/input/workspace-folder.ts";
import { type NewRun, type RunOptions, resumeRun, startRun } from "../../run/run.ts";
import { isFinished } from "../../run/store/control.ts";
import { type RunState, readRun } from "../../run/store/state.ts";
import { type Invocation, runFolders } from "../../run/store/store.ts";
import { remove } from "../../workspace/files.ts";

const IDENTITY_FILE = "evaluator.txt";

/** Where a calibration keeps its runs, each under a key, and the one cap that they share. The runs are its only state. */
export interface CalibrationFolder {
  dir: string;
  /** Pauses the runs under way, and starts no more. */
  halt(reason: unknown): void;
  spentUsd(): number;
  /** Starts the run with this key, or resumes it. One that has finished costs nothing. */
  finish(key: string, run: NewRun): Promise<RunState>;
  close(): void;
}

/** `identity` names the evaluator, so that the results of two are never taken for one's. */
export async function openFolder(
  path: string,
  identity: string,
  budget: number,
  options: RunOptions,
): Promise<CalibrationFolder> {
  mkdirSync(path, { recursive: true });
  const dir = realpathSync(path);
  claim(dir, identity);
  const unlock = await takeLock(dir);
  if (!unlock) throw new UsageError(`Another calibration is at work in ${dir}.`);

  const stores = join(dir, "trials");
  mkdirSync(stores, { recursive: true });
  const storeOf = (key: string): Invocation => ({
    env: { ...options.env, WHETSTONE_HOME: join(stores, key) },
    cwd: options.cwd,
  });
  const read = (key: string): RunState | undefined => runFolders(storeOf(key)).map(readRun)[0];
  const halt = new AbortController();
  const signal = AbortSignal.any([halt.signal, ...(options.signal ? [options.signal] : [])]);
  const overCap = new Paused(`The cap of ${dollars(budget)} is spent. Run it again with a higher --budget.`);
  let spent = readdirSync(stores).reduce((sum, key) => sum + (read(key)?.history.spend.usd ?? 0), 0);

  async function finish(key: string, run: NewRun): Promise<RunState> {
    const earlier = read(key);
    if (earlier && isFinished(earlier)) return earlier;
    if (spent >= budget) halt.abort(overCap);
    signal.throwIfAborted();
    const own: RunOptions = {
      ...options,
      ...storeOf(key),
      signal,
      onEvent(event, history) {
        if (event.type === "spent") spent += event.usd;
        if (spent >= budget) halt.abort(overCap);
        options.onEvent?.(event, history);
      },
    };
    // Its own cap is the whole one, which the sum above reaches first.
    const settings = { ...run.settings, budget };
    const state = await (earlier
      ? resumeRun({ runDir: earlier.runDir, flags: { ...settings, rounds: undefined } }, own)
      : startRun({ ...run, settings }, own));
    if (isFinished(state)) await remove(cacheFolder(state.runDir));
    return state;
  }

  return { dir, halt: (reason) => halt.abort(reason), spentUsd: () => spent, finish, close: unlock };
}

function claim(dir: string, identity: string): void {
  const file = join(dir, IDENTITY_FILE);
  if (!existsSync(file) && holdsFiles(dir)) {
    throw new UsageError(`${dir} already holds files. Give --dir a new or empty folder.`);
  }
  if (!existsSync(file)) writeFileSync(file, `${identity}\n`);
  if (readFileSync(file, "utf8").trim() !== identity) {
    throw new UsageError(`${dir} holds the calibration of another model, effort or prompts. Give another --dir.`);
  }
}
