import type { Page, Request } from "playwright-core";

export interface FailedRequest {
  method: string;
  url: string;
  type: string;
  own: boolean;
  /** Absent if no answer came. */
  status?: number;
}

/** What went wrong since the last look. */
export interface PageErrors {
  exceptions: Error[];
  failures: FailedRequest[];
  /** Writes that a read-only app was spared. */
  blocked: string[];
}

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
  missing: FailedRequest[] = [];
  /** Whether this document has had a write blocked, so that it may be in a state that the app never meant. */
  thwarted = false;
  /** Whether the tab has ever had a server to keep things for it. */
  talks = false;
  private trouble: PageErrors = { exceptions: [], failures: [], blocked: [] };
  private readonly open = new Set<Request>();
  private readonly polled = new Set<string>();

  constructor(readonly isOwn: (url: string) => boolean) {}

  watch(page: Page): void {
    page.on("pageerror", (error) => this.trouble.exceptions.push(error));
    page.on("request", (request) => this.started(request, page));
    page.on("requestfinished", (request) => this.open.delete(request));
    page.on("requestfailed", (request) => {
      this.open.delete(request);
      // The page cancelled it, or left, or it was a write that is accounted for.
      if (!/ABORTED|BLOCKED_BY_CLIENT/.test(request.failure()?.errorText ?? "")) this.failed(request);
    });
    page.on("response", (response) => {
      if (response.status() >= 400) this.failed(response.request(), response.status());
    });
    page.on("websocket", (socket) => socket.on("framesent", () => this.send()));
    page.on("dialog", (dialog) => {
      this.effects.push("dialog");
      if (dialog.type() === "alert") this.said.push(dialog.message());
      dialog.accept(dialog.defaultValue() || "Robin").catch(() => {});
    });
    page.on("popup", (popup) => {
      this.effects.push("popup");
      popup.close().catch(() => {});
    });
    page.on("download", (download) => {
      this.effects.push("download");
      download.cancel().catch(() => {});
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
    this.trouble = { exceptions: [], failures: [], blocked: [] };
    return trouble;
  }

  private started(request: Request, page: Page): void {
    const type = request.resourceType();
    if (request.isNavigationRequest() && request.frame() === page.mainFrame() && this.isOwn(request.url())) {
      this.missing = [];
      this.thwarted = false;
      this.open.clear();
      this.effects.push("navigation");
    }
    if (AWAITED.includes(type)) this.open.add(request);
    if (type !== "image" && type !== "font") this.effects.push(`${request.method()} ${request.url().split("?")[0]}`);
    if (request.method() !== "GET") this.send();
    this.talks ||= type === "fetch" || type === "xhr";
  }

  private send(): void {
    this.sent = true;
    this.talks = true;
  }

  private failed(request: Request, status?: number): void {
    const url = request.url();
    if (!url.startsWith("http")) return;
    const failure = { method: request.method(), url, type: request.resourceType(), own: this.isOwn(url), status };
    this.trouble.failures.push(failure);
    if (!failure.own) this.missing.push(failure);
  }
}
