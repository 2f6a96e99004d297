import { z } from "zod";
import { OutlineDiff } from "../../browser/capture/outline-diff.ts";
import type { Browser } from "../../browser/engine/chromium.ts";
import { clip } from "../../browser/failure.ts";
import { BrowserSession } from "../../browser/session.ts";
import type { Check, Setups } from "../../domain/checks/check.ts";
import { TypedSteps } from "../../domain/checks/step-lines.ts";
import type { Step } from "../../domain/checks/steps.ts";
import type { App } from "../../domain/ports/app.ts";
import { defineTool, Refusal, type Tool, type ToolReply } from "../../domain/ports/tool.ts";
import { AppFailure } from "../../domain/util/errors.ts";
import { answerCall, VIEWS } from "./call.ts";

const fields = {
  fresh: z.boolean().optional().describe("First reset the app's data and the browser"),
  use: z.string().optional().describe("First run this set-up"),
  resume: z.boolean().optional().describe("These steps replace the one that failed, and the rest of that call follows"),
  sql: z.string().optional().describe("A read-only query to run after the steps"),
  find: z.string().optional().describe("Show only the page's lines that hold this text"),
  show: z.enum(VIEWS).optional(),
  target: z.string().optional().describe("Limit the page or screenshot to this element"),
};
export const BrowserCall = z.strictObject({ steps: TypedSteps.optional(), ...fields });
export type BrowserCall = z.output<typeof BrowserCall>;
/** The guide teaches the steps, so the schema that a model sees need not. */
export const shownSteps = z.array(z.unknown());
export const ShownBrowserCall = z.object({ steps: shownSteps.optional(), ...fields });

const DESCRIPTION = `Use the running app in a real browser. Performs the steps in order, stops at the first that fails, \
and replies with what changed on the page, API answers and new errors. The page stays open between calls. \
Send many steps in one call. The steps guide in your instructions lists them.`;

export interface BrowserToolOptions {
  browser: Browser;
  app(): Promise<App>;
  setups(): Setups;
  onPicture?: ((bytes: Buffer, extension: string) => void) | undefined;
  /** Is told of each call, and of its steps that passed. */
  onCall?: ((call: BrowserCall, passed: Step[], isError: boolean) => void) | undefined;
  patienceMs?: number | undefined;
}

export interface Browsing {
  tool: Tool;
  /** A call that no model makes. */
  use(call: BrowserCall): Promise<ToolReply>;
  /** The steps that have passed since the page was last fresh. */
  recorded(): Omit<Check, "title">;
  close(): Promise<void>;
}

export function browserTools(options: BrowserToolOptions): Browsing {
  let recorded: Omit<Check, "title"> = { steps: [] };
  /** What came after the step at which the last steps failed. */
  let notReached: Step[] | undefined;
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
    if (input.resume && !notReached) throw new Refusal("No step has failed, so there is nothing to resume.");
    const steps = input.resume ? [...(input.steps ?? []), ...(notReached ?? [])] : input.steps;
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
    const call = { ...input, steps, setup };
    const { text, pictures, isError, passed } = await answerCall(visit.session, visit.observer, call);
    if (steps) notReached = passed.length < steps.length ? steps.slice(passed.length + 1) : undefined;
    // A check names only the set-up that it starts with.
    const isStart = input.fresh || (recorded.use === undefined && recorded.steps.length === 0);
    recorded = isStart
      ? { use: input.use, steps: passed }
      : { use: recorded.use, steps: [...recorded.steps, ...setup, ...passed] };
    options.onCall?.(input, passed, isError);
    for (const jpeg of pictures) options.onPicture?.(jpeg, "jpg");
    const images = pictures.map((jpeg) => ({ mimeType: "image/jpeg" as const, base64: jpeg.toString("base64") }));
    return { text, ...(images.length > 0 && { images }), ...(isError && { isError }) };
  }

  /** A model may send several calls at once, and they share one page. */
  function use(input: BrowserCall): Promise<ToolReply> {
    const reply = queue.then(() => run(input));
    queue = reply.catch(() => {});
    return reply;
  }

  const tool = defineTool({
    name: "browser",
    description: DESCRIPTION,
    input: BrowserCall,
    shown: ShownBrowserCall,
    run: use,
  });
  return { tool, use, recorded: () => recorded, close };
}

function refuseAppFailure(error: unknown): never {
  throw error instanceof AppFailure ? new Refusal(`The app did not start: ${clip(error.message, 4000)}`) : error;
}
