import { UsageError } from "../domain/util/errors.ts";
import type { OpenApps as Listed } from "../domain/views/dashboard-actions.ts";
import type { RunRecord } from "../report/read/record.ts";
import type { Invocation } from "../run/store/store.ts";
import type { RoundApp } from "../run/targets/round-app.ts";

interface Opened {
  runDir: string;
  round: number;
  app: Promise<RoundApp>;
  url?: string;
}

/** The apps that the user has opened. They outlast a page, and end with the dashboard. */
export class OpenApps {
  readonly #invocation: Invocation & { signal: AbortSignal };
  readonly #opened = new Set<Opened>();

  constructor(invocation: Invocation & { signal: AbortSignal }) {
    this.#invocation = invocation;
  }

  of({ runDir }: RunRecord): Listed {
    const own = [...this.#opened].filter((each) => each.runDir === runDir);
    return Object.fromEntries(own.map(({ round, url }) => [round, { url }]));
  }

  async open(record: RunRecord, round: number): Promise<void> {
    const { runDir, detailed } = record;
    const opened = this.#find(record, round) ?? {
      runDir,
      round,
      app: import("../run/targets/round-app.ts").then(({ openRoundApp }) =>
        openRoundApp(this.#invocation, { runDir, history: detailed.history }, round),
      ),
    };
    this.#opened.add(opened);
    try {
      opened.url = (await opened.app).url;
    } catch (error) {
      this.#opened.delete(opened);
      throw error;
    }
  }

  async restart(record: RunRecord, round: number): Promise<void> {
    const opened = this.#find(record, round);
    if (!opened) throw new UsageError(`The app of round ${round} is not open.`);
    await (await opened.app).restart();
  }

  async close(record: RunRecord, round: number): Promise<void> {
    const opened = this.#find(record, round);
    if (opened) await this.#stop(opened);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#opened].map((opened) => this.#stop(opened)));
  }

  #find({ runDir }: RunRecord, round: number): Opened | undefined {
    return [...this.#opened].find((each) => each.runDir === runDir && each.round === round);
  }

  async #stop(opened: Opened): Promise<void> {
    this.#opened.delete(opened);
    await (await opened.app.catch(() => undefined))?.stop();
  }
}
