// The same schedule runs in the command's process and in a Temporal workflow, so this file imports nothing.

/** How one attempt at a job ended. A job that is not `done` has lost nothing, and can be attempted again. */
export type Attempt = "done" | "unfunded" | "faulted";

/** Why a schedule came to its end. */
export type Stop = "finished" | "unfunded" | "faulted";

export interface Schedule {
  stages: string[][];
  parallel: number;
}

export interface Executor {
  attempt(job: string): Promise<Attempt>;
  sleep(ms: number): Promise<unknown>;
}

/** A run has already waited out what it could, so these are short. */
const WAITS_BEFORE_RETRY_MS = [2_000, 20_000];
/** So many jobs given up in a row point to a cause that they share, such as the key. */
const MOST_GIVEN_UP = 3;

/** Starts jobs in order, a few at a time. What `attempt` throws is thrown once the jobs under way have stopped. */
export async function follow({ stages, parallel }: Schedule, executor: Executor): Promise<Stop> {
  for (const jobs of stages) {
    const stop = await followStage(jobs, parallel, executor);
    if (stop !== "finished") return stop;
  }
  return "finished";
}

async function followStage(jobs: string[], parallel: number, executor: Executor): Promise<Stop> {
  const waiting = [...jobs];
  const running = new Map<string, Promise<void>>();
  const errors: unknown[] = [];
  const givenUp = { inAll: 0, inARow: 0 };
  let settlements = 0;
  let isShortOfMoney = false;

  async function see(job: string): Promise<void> {
    const settlementsBefore = settlements;
    const attempt = await persistently(job, executor);
    if (attempt === "unfunded") {
      // It keeps its place. Letting cheaper cells go first would leave the dear variants with fewer runs.
      waiting.push(job);
      waiting.sort((first, second) => jobs.indexOf(first) - jobs.indexOf(second));
      isShortOfMoney ||= settlements === settlementsBefore;
      return;
    }
    // Whatever this job did not spend is free again.
    settlements += 1;
    isShortOfMoney = false;
    givenUp.inAll += attempt === "faulted" ? 1 : 0;
    givenUp.inARow = attempt === "faulted" ? givenUp.inARow + 1 : 0;
  }

  for (;;) {
    const mayStart = !isShortOfMoney && errors.length === 0 && givenUp.inARow < MOST_GIVEN_UP;
    for (const job of mayStart ? waiting.splice(0, parallel - running.size) : []) {
      const seen = see(job).catch((error: unknown) => void errors.push(error));
      running.set(
        job,
        seen.finally(() => running.delete(job)),
      );
    }
    if (running.size === 0) break;
    await Promise.race(running.values());
  }
  if (errors.length > 0) throw errors[0];
  if (isShortOfMoney) return "unfunded";
  return givenUp.inAll > 0 ? "faulted" : "finished";
}

async function persistently(job: string, { attempt, sleep }: Executor): Promise<Attempt> {
  for (const wait of WAITS_BEFORE_RETRY_MS) {
    const result = await attempt(job);
    if (result !== "faulted") return result;
    await sleep(wait);
  }
  return attempt(job);
}
