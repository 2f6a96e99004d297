import { type BrowserCall, browserTools } from "../checks/tool/browser-tool.ts";
import type { Check, Setups } from "../domain/checks/check.ts";
import type { Step } from "../domain/checks/steps.ts";
import type { App } from "../domain/ports/app.ts";
import type { ToolReply } from "../domain/ports/tool.ts";
import type { OpenTarget } from "../run/targets/open-target.ts";

export type RecordedSteps = Omit<Check, "title">;

/** The client's own visit to an app, which stays open between calls and remembers the steps that passed. */
export class Tab {
  readonly #browsing: ReturnType<typeof browserTools>;
  #app?: App;
  #isInterrupted = false;
  #setups: Setups = {};
  #passed: Step[] = [];
  /** The steps since the page was last fresh. */
  recorded: RecordedSteps = { steps: [] };

  constructor({ browser, source }: OpenTarget) {
    this.#browsing = browserTools({
      browser: {
        ...browser,
        openContext: (...args) =>
          this.#isInterrupted ? Promise.reject(new Error("The call was cancelled.")) : browser.openContext(...args),
      },
      app: async () => (this.#app ??= await source.launch()),
      setups: () => this.#setups,
      onPassed: (steps) => (this.#passed = steps),
    });
  }

  async use(call: BrowserCall, setups: Setups): Promise<ToolReply> {
    this.#setups = setups;
    this.#passed = [];
    const reply = await this.#browsing.tools[0]?.run(call);
    if (call.fresh) this.recorded = { steps: [] };
    const { use, steps } = this.recorded;
    const setup = call.use === undefined ? [] : (setups[call.use] ?? []);
    // A check names only the set-up that it starts with.
    this.recorded =
      use === undefined && steps.length === 0
        ? { use: call.use, steps: this.#passed }
        : { use, steps: [...steps, ...setup, ...this.#passed] };
    return reply as ToolReply;
  }

  async close(): Promise<void> {
    await this.#browsing.close();
    const app = this.#app;
    this.#app = undefined;
    await app?.stop();
  }

  /** Closes the page for good, so that the step under way is the last. */
  interrupt(): Promise<void> {
    this.#isInterrupted = true;
    return this.#browsing.close();
  }
}
