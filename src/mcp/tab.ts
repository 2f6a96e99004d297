import { type BrowserCall, type Browsing, browserTools } from "../checks/tool/browser-tool.ts";
import type { Check, Setups } from "../domain/checks/check.ts";
import type { App } from "../domain/ports/app.ts";
import type { ToolReply } from "../domain/ports/tool.ts";
import type { OpenTarget } from "../run/targets/open-target.ts";

/** The client's own visit to an app, which stays open between calls and remembers the steps that passed. */
export class Tab {
  readonly #browsing: Browsing;
  #app?: App;
  #isInterrupted = false;
  #setups: Setups = {};

  constructor({ browser, source }: OpenTarget) {
    this.#browsing = browserTools({
      browser: {
        ...browser,
        openContext: (...args) =>
          this.#isInterrupted ? Promise.reject(new Error("The call was cancelled.")) : browser.openContext(...args),
      },
      app: async () => (this.#app ??= await source.launch()),
      setups: () => this.#setups,
    });
  }

  get recorded(): Omit<Check, "title"> {
    return this.#browsing.recorded();
  }

  use(call: BrowserCall, setups: Setups): Promise<ToolReply> {
    this.#setups = setups;
    return this.#browsing.use(call);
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
