import type { BrowserContext } from "playwright-core";
import { z } from "zod";

const Copied = z.record(z.string(), z.string());

/** One check's clipboard, which its tabs and users share and no other check sees. */
export class Clipboard {
  readonly #runEverywhere: (script: string) => Promise<unknown>;
  #spreading: Promise<unknown> = Promise.resolve();

  /** `runEverywhere` runs a script in the open pages and in those that open later. */
  constructor(runEverywhere: (script: string) => Promise<unknown>) {
    this.#runEverywhere = runEverywhere;
  }

  async attach(context: BrowserContext): Promise<void> {
    await context.exposeFunction("__whetstoneCopied", (given: unknown) => {
      const { data } = Copied.safeParse(given);
      const script = `window.__whetstone?.clipboard.set(${JSON.stringify(data)})`;
      if (data) this.#spreading = this.#spreading.then(() => this.#runEverywhere(script)).catch(() => {});
    });
  }

  /** Resolves when every page has what was last copied. */
  spread(): Promise<unknown> {
    return this.#spreading;
  }
}
