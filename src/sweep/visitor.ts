import type { BrowserContext, Page } from "playwright-core";
import type { Browser } from "../browser/engine/chromium.ts";
import type { ContextOptions } from "../browser/engine/context.ts";
import { originsOf } from "../browser/engine/origins.ts";
import type { ControlSigns } from "../browser/injected/control-signs.ts";
import type { Calm } from "../browser/injected/timers.ts";
import { CALM, watchActivity } from "../browser/settle.ts";
import type { App } from "../domain/ports/app.ts";
import { Accounts } from "./accounts.ts";
import { DEV_OVERLAYS } from "./dev-tools.ts";
import type { Findings } from "./findings.ts";
import { aimAt, type Control, listControls } from "./injected/controls.ts";
import { fillIn, grabSlider, pickChips } from "./injected/fill.ts";
import { type Look, look } from "./injected/look.ts";
import { type Reaction, readReaction, readWiring, startWatching, type Wiring } from "./injected/reaction.ts";
import { installWatcher } from "./injected/watcher.ts";
import { LIST_SIGNS, usableControls } from "./read-only.ts";
import { RequestLog } from "./request-log.ts";
import { addressIn, type Interaction, urlOf } from "./trail.ts";

/** One move, as it went. */
export interface Use {
  before: Look;
  after: Look;
  reaction: Reaction;
  wiring: Wiring;
  /** Some field was given the move's mark. */
  marked: boolean;
}

const LOAD_MS = 20_000;
/** Another site, or the browser's error page, has no watcher to ask. */
const LEFT: Reaction = {
  landed: true,
  effects: ["left"],
  changed: true,
  restless: false,
  dueIn: 0,
  reliedOnText: false,
};

/** One person in one tab. */
export class Visitor {
  /** How many moves it has made. */
  interactions = 0;
  /** The addresses that it has been to. Others may need data or a sign-in that it lacks. */
  readonly visited = new Set<string>();
  readonly accounts = new Accounts();
  readonly settle: (calm?: Calm) => Promise<void>;
  /** The controls, until something is done, is waited for or changes. */
  private listed: Control[] | undefined;

  private constructor(
    private readonly context: BrowserContext,
    readonly page: Page,
    readonly requestLog: RequestLog,
    readonly app: App,
    private readonly report: Findings,
  ) {
    const rest = watchActivity(page);
    this.settle = (calm = CALM.step) => {
      this.listed = undefined;
      return rest(calm);
    };
  }

  static async arrive(
    browser: Browser,
    app: App,
    report: Findings,
    options: Pick<ContextOptions, "seed" | "storageState" | "sendsNoWrites">,
  ): Promise<Visitor> {
    const requestLog = new RequestLog({ origins: originsOf(app), readOnly: app.readOnly });
    const context = await browser.openContext(app, {
      ...options,
      onBlockedWrite: (write) => requestLog.blocked(write),
    });
    try {
      await context.addInitScript(installWatcher, DEV_OVERLAYS);
      const page = await context.newPage();
      requestLog.watch(page);
      return new Visitor(context, page, requestLog, app, report);
    } catch (error) {
      await context.close();
      throw error;
    }
  }

  leave(): Promise<void> {
    return this.context.close();
  }

  get inApp(): boolean {
    return this.requestLog.isOwn(this.page.url());
  }

  get address(): string {
    return addressIn(this.app.url, this.page.url());
  }

  async open(address: string): Promise<void> {
    const url = urlOf(address, this.app.url).href;
    const loading = { waitUntil: "domcontentloaded", timeout: LOAD_MS } as const;
    const sameDocument = url.includes("#") && url.split("#")[0] === this.page.url().split("#")[0];
    await this.page.goto(url, loading);
    if (sameDocument) await this.page.reload(loading);
    await this.settle({ timersMs: 500 });
    this.visited.add(this.address);
  }

  /** Runs a function in the page, again if a navigation took the document away under it. */
  async ask<Result, Input = undefined>(
    read: string | ((input: Input) => Result | Promise<Result>),
    input?: Input,
  ): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.page.evaluate(read as (input: unknown) => Result | Promise<Result>, input);
      } catch (error) {
        if (attempt === 4 || !/context was destroyed|navigat/i.test(String(error))) throw error;
        await this.page.waitForLoadState("domcontentloaded", { timeout: LOAD_MS });
      }
    }
  }

  /** Runs several functions in the page for the price of one call. */
  private askAll<Results extends unknown[]>(
    ...reads: { [Index in keyof Results]: () => Results[Index] }
  ): Promise<Results> {
    return this.ask(`[${reads.map((read) => `(${read})()`)}]`);
  }

  /** What may be used now. On a read-only app, that leaves out whatever says that it changes something. */
  async controls(): Promise<Control[]> {
    if (!this.inApp) return [];
    if (!this.listed || !(await this.ask(() => window.__sweep.isListed))) this.listed = await this.list();
    return this.listed;
  }

  private async list(): Promise<Control[]> {
    const controls = (await this.ask(listControls)).map((control) => ({
      ...control,
      href: control.href && addressIn(this.app.url, control.href),
    }));
    if (!this.app.readOnly) return controls;
    const signs = await this.ask<[string, ControlSigns][]>(LIST_SIGNS);
    return usableControls(controls, new Map(signs), { url: this.page.url(), home: this.app.url }, this.report);
  }

  /** Closes the topmost menu or dialog, if Escape does that, and lists what can be used then. */
  async escape(): Promise<Control[]> {
    await this.page.keyboard.press("Escape");
    await this.settle({ ...CALM.step, motion: true });
    return this.controls();
  }

  /** Makes a move on a control that `controls` has just listed. Gives nothing if it is covered, gone or disabled. */
  async use({ control, marker, picks }: Interaction): Promise<Use | undefined> {
    const { key, kind } = control;
    let point = await this.ask(aimAt, key);
    this.listed = undefined;
    if (!point && !control.disabled) return undefined;
    const unfilled = marker ? await this.ask(look) : undefined;
    // Chips are pressed unread, and a row of them may be Edit, Share and Delete.
    if (picks && !this.app.readOnly) await this.ask(pickChips, key);
    const account = this.accounts.for(control, unfilled?.text ?? "");
    const marked = marker ? await this.ask(fillIn, { key, marker, account }) : false;
    if (marker && control.submits) {
      await this.settle();
      point = await this.ask(aimAt, key);
    }
    if (!point) return undefined;
    const [filled, wiring] = await this.askAll(look, readWiring, startWatching);
    const before = control.submits || !unfilled ? filled : unfilled;
    this.interactions += 1;
    this.requestLog.startWatching();
    if (kind === "field") await this.page.keyboard.press("Enter");
    else if (kind === "slider") await this.page.keyboard.press(await this.ask(grabSlider));
    else if (kind === "canvas") await this.dragFrom(point);
    else if (kind !== "select") await this.page.mouse.click(point.x, point.y);
    await this.settle();
    if (!this.inApp) return { before, after: before, reaction: LEFT, wiring, marked };
    const [after, reaction] = await this.askAll(look, readReaction);
    this.visited.add(this.address);
    return { before, after, reaction, wiring, marked };
  }

  private async dragFrom({ x, y }: { x: number; y: number }): Promise<void> {
    const { mouse } = this.page;
    await mouse.move(x, y);
    await mouse.down();
    await mouse.move(x + 8, y + 8, { steps: 2 });
    await mouse.up();
  }
}
