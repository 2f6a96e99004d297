import { z } from "zod";
import { OutlineDiff } from "../../browser/capture/outline-diff.ts";
import type { Browser } from "../../browser/engine/chromium.ts";
import { clip } from "../../browser/failure.ts";
import { BrowserSession } from "../../browser/session.ts";
import type { Setups } from "../../domain/checks/check.ts";
import { type Step, Steps } from "../../domain/checks/steps.ts";
import type { App } from "../../domain/ports/app.ts";
import { defineTool, Refusal, type Tool, type ToolReply } from "../../domain/ports/tool.ts";
import { AppFailure } from "../../domain/util/errors.ts";
import { answerCall, VIEWS } from "./call.ts";

const fields = {
  fresh: z.boolean().optional().describe("First reset the app's data and the browser"),
  use: z.string().optional().describe("First run this set-up"),
  sql: z.string().optional().describe("A read-only query to run after the steps"),
  find: z.string().optional().describe("Show only the page's lines that hold this text"),
  show: z.enum(VIEWS).optional(),
  target: z.string().optional().describe("Limit the page or screenshot to this element"),
};
export const BrowserCall = z.strictObject({ steps: Steps.optional(), ...fields });
export type BrowserCall = z.output<typeof BrowserCall>;
/** The guide teaches the steps, so the schema that a model sees need not. */
export const ShownBrowserCall = z.object({ steps: z.array(z.looseObject({})).optional(), ...fields });

const DESCRIPTION = `Use the running app in a real browser. Performs the steps in order, stops at the first that fails, \
and replies with what changed on the page, API answers and new errors. The page stays open between calls. \
Send many steps in one call. The steps guide in your instructions lists them.`;

export interface BrowserToolOptions {
  browser: Browser;
  app(): Promise<App>;
  setups(): Setups;
  onPicture?: ((bytes: Buffer, extension: string) => void) | undefined;
  /** Gets the steps of each call that passed, without those of its set-up. */
  onPassed?: ((steps: Step[]) => void) | undefined;
  patienceMs?: number | undefined;
}

export function browserTools(options: BrowserToolOptions): { tools: Tool[]; close(): Promise<void> } {
  let visit: { session: BrowserSession; observer: OutlineDiff } | undefined;
  let visits = 0;
  let queue: Promise<unknown> = Promise.resolve();

  async function close(): Promise<void> {
    const ending = visit;
    visit = undefined;
    await ending?.session.close();
  }

  async function run(input: BrowserCall): Promise<ToolReply> {
    const setups = options.setups();
    if (input.use !== undefined && !Object.hasOwn(setups, input.use)) {
      throw new Refusal(`No set-up is named "${input.use}". There are: ${Object.keys(setups).join(", ") || "none"}.`);
    }
    const app = await options.app().catch(refuseAppFailure);
    if (input.fresh || visit?.session.app !== app) await close();
    if (input.fresh) await app.reset().catch(refuseAppFailure);
    // From fresh data, "random" numbers are the ones that replay will get.
    const seed = input.fresh ? 1 : ++visits + 1;
    visit ??= {
      session: new BrowserSession(options.browser, app, { seed, patienceMs: options.patienceMs }),
      observer: new OutlineDiff(app.url),
    };
    const setup = input.use === undefined ? [] : (setups[input.use] ?? []);
    const { text, pictures, isError, passed } = await answerCall(visit.session, visit.observer, { ...input, setup });
    options.onPassed?.(passed);
    for (const jpeg of pictures) options.onPicture?.(jpeg, "jpg");
    const images = pictures.map((jpeg) => ({ mimeType: "image/jpeg" as const, base64: jpeg.toString("base64") }));
    return { text, ...(images.length > 0 && { images }), ...(isError && { isError }) };
  }

  const tool = defineTool({
    name: "browser",
    description: DESCRIPTION,
    input: BrowserCall,
    shown: ShownBrowserCall,
    run(input) {
      // A model may send several calls at once, and they share one page.
      const reply = queue.then(() => run(input));
      queue = reply.catch(() => {});
      return reply;
    },
  });
  return { tools: [tool], close };
}

function refuseAppFailure(error: unknown): never {
  throw error instanceof AppFailure ? new Refusal(`The app did not start: ${clip(error.message, 4000)}`) : error;
}
