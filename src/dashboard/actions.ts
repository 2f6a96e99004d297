import type { ActionOf, ActionResult, RunAction } from "../domain/views/dashboard-actions.ts";
import type { RunRecord } from "../report/read/record.ts";
import type { RunState } from "../run/store/state.ts";
import type { Invocation } from "../run/store/store.ts";
import type { RoundApp } from "../run/targets/round-app.ts";

/** Resumes a run in a process that outlives the dashboard, and returns once it is under way. */
export type Resume = (run: string, limits: Omit<ActionOf<"resume">, "do">) => Promise<void>;

/** Does what the commands of the same names do, and owns the apps that it opens. */
export class Actions {
  readonly #invocation: Invocation;
  readonly #resume: Resume;
  readonly #apps = new Map<string, Promise<RoundApp>>();
  readonly #closing = new AbortController();
  #reporting = Promise.resolve();

  constructor(invocation: Invocation, resume: Resume) {
    this.#invocation = invocation;
    this.#resume = resume;
  }

  async perform(record: RunRecord, action: RunAction): Promise<ActionResult> {
    const { runDir } = record;
    const control = await import("../run/store/control.ts");
    switch (action.do) {
      case "steer":
        return this.#changed(await control.steer(runDir, action.note));
      case "waive":
        return this.#changed(await control.waive(runDir, action.criterion, action.reason));
      case "mark":
        return this.#changed(await control.mark(runDir, action.mark));
      case "stop":
        await control.stop(runDir);
        return {};
      case "resume":
        await this.#resume(record.detailed.history.start.id, action);
        return {};
      case "restore": {
        const { restore } = await import("../run/resume/restore.ts");
        const state = await restore(this.#invocation, runDir, String(action.round));
        return { ...this.#changed(state), replaced: state.replaced };
      }
      case "open":
        return { url: (await this.#open(record, action.round)).url };
      case "close":
        await this.#stopApp(`${runDir} ${action.round}`);
        return {};
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#reporting, ...[...this.#apps.keys()].map((key) => this.#stopApp(key))]);
  }

  /** Brings the run's report up to date, which the user need not wait for. A running run will write its own. */
  #changed({ runDir, summary }: RunState): ActionResult {
    if (summary.outcome !== "running")
      this.#reporting = this.#reporting.then(async () =>
        (await import("../report/write-on-close.ts")).writeReportOnClose({ runDir }, this.#invocation.env),
      );
    return {};
  }

  #open({ runDir, detailed: { history } }: RunRecord, round: number): Promise<RoundApp> {
    const key = `${runDir} ${round}`;
    const invocation = { ...this.#invocation, signal: this.#closing.signal };
    const app =
      this.#apps.get(key) ??
      import("../run/targets/round-app.ts").then(({ openRoundApp }) =>
        openRoundApp(invocation, { runDir, history }, round),
      );
    this.#apps.set(key, app);
    app.catch(() => this.#apps.delete(key));
    return app;
  }

  async #stopApp(key: string): Promise<void> {
    const app = this.#apps.get(key);
    this.#apps.delete(key);
    await (await app?.catch(() => undefined))?.stop();
  }
}
