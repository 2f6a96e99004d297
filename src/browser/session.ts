import type { BrowserContext, Page } from "playwright-core";
import type { App } from "../domain/ports/app.ts";
import { refusalNotice } from "../domain/settings/hosts.ts";
import { readOnlyNotice } from "../domain/settings/target.ts";
import { messageOf } from "../domain/util/errors.ts";
import type { Mask } from "../domain/util/secrets.ts";
import { Clipboard } from "./clipboard.ts";
import type { Browser } from "./engine/chromium.ts";
import { originFor, originsOf, resolvePath } from "./engine/origins.ts";
import { LATE, StepFailure, within } from "./failure.ts";
import type { Voice } from "./injected/microphone.ts";
import { Interceptions } from "./interceptions.ts";
import { PageLog } from "./page-log.ts";
import { addressChanges } from "./read-only/addresses.ts";
import { CALM, framesOf, hang, hangMs, type Rest, stretched, watchActivity } from "./settle.ts";
import { Variables } from "./variables.ts";

interface User {
  context: BrowserContext;
  tabs: Map<string, Page>;
  tab: string;
}

export interface SessionOptions {
  seed?: number;
  /** How long a step waits for its target or its expected value. */
  patienceMs?: number | undefined;
}

export const PATIENCE_MS = 5000;
const FIRST = "main";
const LOAD_MS = 30_000;

/** One visit to an app: its users, their tabs, and what the steps so far have left behind. Nothing opens until needed. */
export class BrowserSession {
  readonly app: App;
  readonly patienceMs: number;
  readonly mask: Mask | undefined;
  readonly pageLog: PageLog;
  readonly values = new Variables();
  readonly interceptions = new Interceptions();
  /** The answer to the last `api` step. */
  answer: { status: number; body: string } | undefined;
  /** When the last action began and ended. */
  action = { beganAt: 0, endedAt: 0 };
  readonly #browser: Browser;
  readonly #seed: number;
  readonly #origins: URL[];
  readonly #users = new Map<string, User>();
  readonly #settlers = new WeakMap<Page, (calm: Rest) => Promise<void>>();
  readonly #crashed = new WeakSet<Page>();
  readonly #questions = new WeakMap<Page, Promise<unknown>>();
  readonly #scripts: string[] = [];
  readonly #clipboard = new Clipboard((script) => this.#inLaterPages(script).then(() => this.#inOpenPages(script)));
  #userName = FIRST;
  #newUserLocale: string | undefined;
  #isOpeningTab = false;
  #isClosed = false;
  #isLost = false;

  constructor(browser: Browser, app: App, { seed = 1, patienceMs = PATIENCE_MS }: SessionOptions = {}) {
    this.app = app;
    this.patienceMs = patienceMs;
    this.mask = browser.mask;
    this.#browser = browser;
    this.#seed = seed;
    this.#origins = originsOf(app, browser.allowOrigins);
    this.pageLog = new PageLog(this.#origins, app.readOnly);
  }

  /** The current tab, if one is open. */
  get current(): Page | undefined {
    const user = this.#users.get(this.#userName);
    return user?.tabs.get(user.tab);
  }

  get pages(): Page[] {
    return [...this.#users.values()].flatMap(({ tabs }) => [...tabs.values()]);
  }

  /** Throws once the session is closed, so that steps which need no page stop too. */
  assertOpen(): void {
    if (this.#isClosed) throw new StepFailure("app", "The browser crashed or closed.");
  }

  async context(): Promise<BrowserContext> {
    return (await this.#user()).context;
  }

  /** The current tab. A new one starts at the app's front page. */
  async page(): Promise<Page> {
    if (!this.current) {
      await this.goto("/");
      await this.settle(CALM.step);
    }
    return this.#tab();
  }

  /** The current tab. A new one loads nothing. */
  blankTab(): Promise<Page> {
    return this.#tab();
  }

  async goto(path: string): Promise<void> {
    const { href } = this.urlOf(path);
    this.refuseChangingAddress(href);
    await this.load(await this.#tab(), (page, options) => page.goto(href, options));
  }

  /** Throws where the app is read-only and a GET of this address says that it changes something. */
  refuseChangingAddress(address: string, isCall = false): void {
    if (this.app.readOnly && addressChanges(address, this.app.url, isCall)) {
      throw new StepFailure("blocked", readOnlyNotice(`GET ${address} was not sent`));
    }
  }

  /** Navigates without waiting for `load`, which one slow image can hold up. Settling does the rest. */
  async load(
    page: Page,
    navigate: (page: Page, options: { waitUntil: "commit"; timeout: number }) => Promise<unknown>,
  ): Promise<void> {
    const writesBefore = this.pageLog.blockedWrites.length;
    try {
      await navigate(page, { waitUntil: "commit", timeout: LOAD_MS });
    } catch (error) {
      const [reason = ""] = messageOf(error)
        .replace(/^page\.\w+: /, "")
        .split("\n");
      if (/Download is starting|interrupted by another navigation/.test(reason)) return;
      const redirect = this.pageLog.blockedWrites[writesBefore];
      if (redirect) throw new StepFailure("blocked", readOnlyNotice(redirect));
      throw new StepFailure("app", `The page did not load: ${reason}`);
    }
    await page.waitForLoadState("domcontentloaded", { timeout: LOAD_MS }).catch(() => this.assertAlive());
  }

  urlOf(path: string, base = this.app.url): URL {
    const url = URL.canParse(path, base) ? resolvePath(base, path) : undefined;
    if (url && originFor(url, this.#origins)) return url;
    throw new StepFailure("check", `${path} is outside the app. Give a path, like /settings.`);
  }

  /** A locale counts only for a user who is new. */
  switchUser(name: string, locale?: string): void {
    this.#newUserLocale = locale;
    this.#userName = name;
  }

  async switchTab(name: string): Promise<void> {
    (await this.#user()).tab = name;
    await this.current?.bringToFront();
  }

  async settle(calm: Rest, page = this.current): Promise<void> {
    if (page && !this.#crashed.has(page)) await this.#settlers.get(page)?.(calm);
    await within(5000, this.#clipboard.spread());
  }

  /** Throws where the current tab has crashed or hangs. */
  async assertAlive(): Promise<void> {
    const page = this.current;
    if (!page) return;
    // Callers share one question, so that a hang is waited out once.
    const question =
      this.#questions.get(page) ??
      within(
        hangMs(),
        page.evaluate("0").catch(() => {}),
      );
    this.#questions.set(page, question);
    const reply = await question;
    if (reply !== LATE) this.#questions.delete(page);
    if (this.#crashed.has(page) || !page.context().browser()?.isConnected()) {
      throw new StepFailure("app", "The page crashed.");
    }
    if (reply === LATE) throw hang();
  }

  async advanceClock(ms: number): Promise<void> {
    this.values.skippedMs += ms;
    await this.#inLaterPages(`window.__whetstone.timers.skip(${ms})`);
    await this.#inOpenPages(`window.__whetstone?.timers.advance(${ms})`);
  }

  async feedMicrophone(voice: Voice): Promise<void> {
    const script = `window.__whetstone?.microphone.feed(${JSON.stringify(voice)})`;
    await this.#inLaterPages(script);
    await this.#inOpenPages(script);
  }

  /** Gives up a tab that crashed or hangs. Its user keeps cookies and storage. */
  async abandonTab(): Promise<void> {
    this.#isLost = false;
    const user = this.#users.get(this.#userName);
    const page = this.current;
    user?.tabs.delete(user.tab);
    if (page)
      await within(
        5000,
        page.close().catch(() => {}),
      );
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#users.values()].map(({ context }) => context.close().catch(() => {})));
  }

  async #inLaterPages(script: string): Promise<void> {
    this.#scripts.push(script);
    for (const { context } of this.#users.values()) await context.addInitScript(script);
  }

  async #inOpenPages(script: string): Promise<void> {
    const frames = this.pages.flatMap(framesOf);
    await Promise.allSettled(frames.map((frame) => frame.evaluate(script)));
  }

  async #tab(): Promise<Page> {
    const user = await this.#user();
    const open = user.tabs.get(user.tab);
    if (open) return open;
    this.#isOpeningTab = true;
    const page = await user.context.newPage().finally(() => (this.#isOpeningTab = false));
    this.#adopt(user, user.tab, page);
    if (user.tab !== FIRST) await page.addInitScript(`window.__whetstone?.random.setTab(${user.tabs.size})`);
    return page;
  }

  async #user(): Promise<User> {
    const name = this.#userName;
    if (this.#isLost || this.#isClosed) throw new StepFailure("app", "The browser crashed or closed.");
    const known = this.#users.get(name);
    if (known) return known;
    const context = await this.#browser.openContext(this.app, {
      seed: this.#seed * 100 + this.#users.size,
      locale: this.#newUserLocale,
      isStranger: name !== FIRST,
      onRefusedHost: (host) => this.pageLog.note(refusalNotice([host])),
      onBlockedWrite: (request) => this.#onBlockedWrite(request),
    });
    if (this.#isClosed) {
      await context.close();
      throw new Error("The session is closed.");
    }
    const user: User = { context, tabs: new Map(), tab: FIRST };
    this.#users.set(name, user);
    context.setDefaultTimeout(stretched(10_000));
    context.on("close", () => {
      this.#users.delete(name);
      this.#isLost = true;
    });
    context.on("page", (page) => {
      if (this.#isOpeningTab) return;
      this.#adopt(user, "popup", page);
      this.pageLog.note(`a new tab opened at ${page.url()}; it is named popup`);
    });
    await this.#clipboard.attach(context);
    for (const script of this.#scripts) await context.addInitScript(script);
    return user;
  }

  #onBlockedWrite(request: string): void {
    const url = URL.parse(request.split(" ")[1] ?? "");
    // A blocked call to someone's analytics says nothing about the app.
    if (!url || originFor(url, this.#origins)) this.pageLog.blockedWrites.push(`${request} was not sent`);
    this.pageLog.note(`blocked, as the app is read-only here: ${request}`);
  }

  #adopt(user: User, name: string, page: Page): void {
    user.tabs.set(name, page);
    this.pageLog.watch(page);
    this.#settlers.set(page, watchActivity(page));
    page.on("crash", () => this.#crashed.add(page));
    page.on("close", () => {
      if (user.tabs.get(name) !== page) return;
      user.tabs.delete(name);
      if (user.tab === name) user.tab = FIRST;
    });
  }
}
