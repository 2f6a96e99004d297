import type { ActionResult, RunAction } from "../domain/views/dashboard-actions.ts";
import type { RunRecord } from "../report/read/record.ts";
import type { RunState } from "../run/store/state.ts";
import type { Invocation } from "../run/store/store.ts";
import { OpenApps } from "./open-apps.ts";
import type { Detach } from "./starting.ts";
import type { Walkthroughs } from "./walkthroughs.ts";

// What an action needs is loaded when it is first asked for, so that the dashboard opens at once.
const starting = () => import("./starting.ts");

/** Does what the commands of the same names do, and owns the apps that it opens. */
export class Actions {
  readonly apps: OpenApps;
  readonly #invocation: Invocation & { signal: AbortSignal };
  readonly #detach: Detach;
  readonly #closing = new AbortController();
  #walkthroughs: Promise<Walkthroughs> | undefined;
  #reporting = Promise.resolve();

  constructor(invocation: Invocation, detach: Detach) {
    this.#invocation = { ...invocation, signal: this.#closing.signal };
    this.#detach = detach;
    this.apps = new OpenApps(this.#invocation);
  }

  async perform(record: RunRecord, action: RunAction): Promise<ActionResult> {
    const { runDir, detailed } = record;
    const control = await import("../run/store/control.ts");
    switch (action.do) {
      case "steer":
        return this.#changed(await control.steer(runDir, action.note));
      case "waive":
        return this.#changed(await control.waive(runDir, action.criterion, action.reason));
      case "unwaive":
        return this.#changed(await control.unwaive(runDir, action.criterion));
      case "mark":
        return this.#changed(await control.mark(runDir, action.mark));
      case "unmark":
        return this.#changed(await control.unmark(runDir, action.subject));
      case "stop":
        await control.stop(runDir);
        return {};
      case "resume":
        return { run: await (await starting()).resume(this.#detach, detailed.history, action) };
      case "follow-up":
        return { run: await (await starting()).startFollowUp(this.#detach, detailed.history, action) };
      case "save-plan":
        return { stamp: (await import("./plan.ts")).savePlan(record, action) };
      case "restore": {
        const { restore } = await import("../run/resume/restore.ts");
        const { env, cwd } = this.#invocation;
        return this.#changed(await restore({ env, cwd }, runDir, String(action.round)));
      }
      case "walk":
        this.#walkthroughs ??= import("./walkthroughs.ts").then(
          ({ Walkthroughs }) => new Walkthroughs(this.#invocation),
        );
        return { walkthrough: await (await this.#walkthroughs).of(record, action) };
      case "open":
      case "restart":
      case "close":
        await this.apps[action.do](record, action.round);
        return {};
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#reporting, this.apps.closeAll(), (await this.#walkthroughs)?.close()]);
  }

  /** Brings the run's report up to date, which the user need not wait for. A running run will write its own. */
  #changed({ runDir, summary }: RunState): ActionResult {
    if (summary.outcome !== "running")
      this.#reporting = this.#reporting.then(async () =>
        (await import("../report/write-on-close.ts")).writeReportOnClose({ runDir }, this.#invocation.env),
      );
    return {};
  }
}
