import type { Page, Response } from "playwright-core";
import { originFor } from "../browser/engine/origins.ts";
import { type PageRequest, watchPage } from "../browser/page-watcher.ts";
import { isDevRequest } from "./dev-tools.ts";

/** What went wrong since the last look. */
export interface PageErrors {
  exceptions: Error[];
  failures: PageRequest[];
  /** Writes that a read-only app was spared. */
  blocked: string[];
  /** The questions of the dialogs that were declined for its sake. */
  declined: string[];
}

const noErrors = (): PageErrors => ({ exceptions: [], failures: [], blocked: [], declined: [] });

const AWAITED = ["document", "script", "stylesheet", "fetch", "xhr"];

/** Everything that the browser, and not the page, can tell about a tab. */
export class RequestLog {
  /** What the last move set off: requests, downloads, popups, dialogs, file choosers. */
  effects: string[] = [];
  /** What the app said in alerts since the last move began. */
  said: string[] = [];
  /** Whether it has sent a server anything since then, apart from plain reads. */
  sent = false;
  /** What this document asked of other sites and did not get. */
  missing: PageRequest[] = [];
  /** Whether this document has had a write blocked, so that it may be in a state that the app never meant. */
  thwarted = false;
  /** The script from another site for want of which this document's own code stopped as it was setting up. */
  stoppedBy: string | undefined;
  /** Whether the tab has ever had a server to keep things for it. */
  talks = false;
  private trouble = noErrors();
  private readonly open = new Set<PageRequest>();
  private readonly polled = new Set<string>();
  private readonly code = new Map<string, Response>();

  constructor(private readonly app: { origins: readonly URL[]; readOnly: boolean | undefined }) {}

  isOwn(address: string): boolean {
    return (
      address.startsWith("/") || (URL.canParse(address) && originFor(new URL(address), this.app.origins) !== undefined)
    );
  }

  /** The text of a script or page that the tab has loaded. */
  async codeAt(url: string): Promise<string> {
    return (
      (await this.code
        .get(url.replace(/#.*/, ""))
        ?.text()
        .catch(() => "")) ?? ""
    );
  }

  watch(page: Page): void {
    watchPage(page, this.app, {
      onException: (error) => this.trouble.exceptions.push(error),
      onRequest: (request, { loadsPage, ended }) => {
        if (isDevRequest(request.url)) return;
        this.started(request, loadsPage);
        void ended.then(() => this.open.delete(request));
      },
      onResponse: (request) => request.status >= 400 && this.failed(request),
      onFailure: (request, { kind }) => kind === "failed" && this.failed(request),
      answerFor: (defaultValue) => ({ value: defaultValue || "Robin" }),
      onDialog: ({ type, message, withheld }) => {
        this.effects.push("dialog");
        if (type === "alert") this.said.push(message);
        if (withheld) this.trouble.declined.push(message);
      },
      onDownload: (download) => {
        this.effects.push("download");
        download.cancel().catch(() => {});
      },
    });
    page.on("response", (response) => {
      if (/script|document/.test(response.request().resourceType())) this.code.set(response.url(), response);
    });
    page.on("websocket", (socket) => {
      // Vite's socket has no path of its own, and only pings.
      if (!isDevRequest(socket.url()))
        socket.on("framesent", ({ payload }) => payload === '{"type":"ping"}' || this.send());
    });
    page.on("popup", (popup) => {
      this.effects.push("popup");
      popup.close().catch(() => {});
    });
    page.on("filechooser", () => this.effects.push("file chooser"));
  }

  get loading(): boolean {
    return this.open.size > 0;
  }

  startWatching(): void {
    this.effects = [];
    this.said = [];
    this.sent = false;
  }

  /** Takes the requests since `startWatching` for ones that the page makes by itself. */
  learnPolls(): void {
    for (const effect of this.effects) if (effect.startsWith("GET ")) this.polled.add(effect);
  }

  /** Whether the last move set off something that pages seldom do by themselves. */
  get acted(): boolean {
    return this.effects.some((effect) => !effect.startsWith("GET "));
  }

  get threw(): boolean {
    return this.trouble.exceptions.length > 0;
  }

  /** What has been fetched since then, apart from what the page fetches by itself. */
  get reads(): string[] {
    return this.effects.filter((effect) => effect.startsWith("GET ") && !this.polled.has(effect));
  }

  blocked(write: string): void {
    this.thwarted = true;
    this.effects.push("blocked write");
    this.trouble.blocked.push(write);
  }

  takeTrouble(): PageErrors {
    const { trouble } = this;
    this.trouble = noErrors();
    return trouble;
  }

  private started(request: PageRequest, loadsPage: boolean): void {
    const { type, method, url, own } = request;
    if (loadsPage && own) {
      this.missing = [];
      this.thwarted = false;
      this.stoppedBy = undefined;
      this.open.clear();
      this.effects.push("navigation");
    }
    if (AWAITED.includes(type)) this.open.add(request);
    if (type !== "image" && type !== "font") this.effects.push(`${method} ${url.split("?")[0]}`);
    if (method !== "GET") this.send();
    this.talks ||= type === "fetch" || type === "xhr";
  }

  private send(): void {
    this.sent = true;
    this.talks = true;
  }

  private failed(failure: PageRequest): void {
    if (!failure.url.startsWith("http") || isDevRequest(failure.url)) return;
    this.trouble.failures.push(failure);
    if (!failure.own) this.missing.push(failure);
  }
}
