import pLimit from "p-limit";
import type { Browser } from "../browser/engine/chromium.ts";
import { walkThrough } from "../checks/walk-through.ts";
import { placeOfData } from "../domain/checks/proof.ts";
import type { AppSource } from "../domain/ports/app.ts";
import { isUrl } from "../domain/settings/target.ts";
import { roundInWorkspace } from "../domain/state/ledger.ts";
import { UsageError } from "../domain/util/errors.ts";
import type { ActionOf } from "../domain/views/dashboard-actions.ts";
import { snapshotInWorkspace, snapshotsOf } from "../domain/views/detailed-history.ts";
import { replayOf } from "../domain/views/proof-view.ts";
import type { Walkthrough } from "../domain/views/types.ts";
import { snapshotFolder } from "../journal/run-folder.ts";
import type { RunRecord } from "../report/read/record.ts";
import { redactedJson, redactorFor } from "../report/redact.ts";
import { readAppSettings } from "../run/input/app-settings.ts";
import { requireBrowser } from "../run/preflight/machine.ts";
import type { Invocation } from "../run/store/store.ts";
import { openTarget } from "../run/targets/open-target.ts";
import { installRound } from "../run/targets/round-app.ts";

interface Installed {
  browser: Browser;
  source: Pick<AppSource, "launch">;
  close(): Promise<void>;
}

/** Replays checks for the user to step through, one at a time. The latest app stays installed for the next. */
export class Walkthroughs {
  readonly #invocation: Invocation & { signal: AbortSignal };
  readonly #inTurn = pLimit(1);
  #latest: (Installed & { key: string }) | undefined;

  constructor(invocation: Invocation & { signal: AbortSignal }) {
    this.#invocation = invocation;
  }

  async of(record: RunRecord, { check: id, round }: ActionOf<"walk">): Promise<Walkthrough> {
    const { detailed } = record;
    const { ledger, settings, start } = detailed.history;
    const testing = round === undefined ? snapshotInWorkspace(detailed) : snapshotsOf(detailed).get(round);
    const stored = testing?.checks.find((each) => each.id === id);
    if (!testing || !stored) throw new UsageError(`There is no check ${id} in that round.`);
    const { check, setup = [] } = replayOf(stored, testing);
    const keeps = placeOfData(
      testing.verdict.criteria.find(({ criterion }) => criterion.id === stored.criterion)?.criterion,
    );
    const { signal, env } = this.#invocation;

    return this.#inTurn(async () => {
      const { browser, source } = await this.#installed(record, round ?? roundInWorkspace(ledger)?.number ?? 0);
      const app = await source.launch();
      const attempt = { browser, freshApp: async () => app, check, setup, keeps, patienceMs: undefined, signal };
      const { pictures, problem } = await walkThrough(attempt).finally(() => app.stop());
      const redact = await redactorFor(settings, env, start.target);
      return { pictures, problem: problem && JSON.parse(redactedJson(problem, redact)) };
    });
  }

  close(): Promise<void> {
    return this.#inTurn(() => this.#discard());
  }

  async #installed(record: RunRecord, round: number): Promise<Installed> {
    const key = `${record.runDir} ${round}`;
    if (this.#latest?.key !== key) await this.#discard();
    this.#latest ??= { ...(await this.#install(record, round)), key };
    return this.#latest;
  }

  async #install({ runDir, detailed: { history } }: RunRecord, round: number): Promise<Installed> {
    const { settings, start } = history;
    if (start.target && isUrl(start.target))
      throw new UsageError("This run tested an app at a URL, and has no copy of it to replay a check on.");
    const app = await readAppSettings(settings, start.target);
    if (start.target) {
      const copy = { ...start.target, location: snapshotFolder(runDir) };
      return openTarget(copy, { ...this.#invocation, settings, app, onGuess() {} });
    }
    const source = await installRound(this.#invocation, { runDir, history }, round);
    const browser = await requireBrowser(settings, app).catch((error: unknown) =>
      source.close().then(() => Promise.reject(error)),
    );
    return { browser, source, close: () => browser.close().finally(source.close) };
  }

  async #discard(): Promise<void> {
    const latest = this.#latest;
    this.#latest = undefined;
    await latest?.close();
  }
}
