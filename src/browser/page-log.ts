import type { Dialog, Download, Page, Request } from "playwright-core";
import { originFor } from "./engine/origins.ts";
import { clip, fold } from "./failure.ts";

const MAX_NOTES = 200;
const MAX_LATEST = 20;
/** A failed request is noted by itself, and a sandboxed frame complains of our own probes. */
const BROWSER_NOTICE = /^(Failed to load resource|Blocked script execution)/;

interface Answer {
  accept?: boolean | undefined;
  value?: string | undefined;
}

/** What the pages did that does not show in them: errors, failed requests, dialogs and downloads. */
export class PageLog {
  /** Uncaught exceptions, console errors and the app's 5xx answers. */
  readonly errors = new Set<string>();
  readonly blockedWrites: string[] = [];
  /** For a person who looks into a failure. Pictures, fonts and code that loaded would crowd out the rest. */
  readonly latest: Record<"console" | "network", string[]> = { console: [], network: [] };
  /** Since the last action began. */
  dialogs: string[] = [];
  downloads: Download[] = [];
  readonly #answers: Answer[] = [];
  readonly #origins: readonly URL[];
  readonly #log = new Set<string>();
  readonly #silentHosts = new Set<string>();
  #unread = new Map<string, number>();

  constructor(origins: readonly URL[]) {
    this.#origins = origins;
  }

  watch(page: Page): void {
    page.on("pageerror", (error) => {
      const place = error.stack?.match(/\/([^/\s]+:\d+):\d+\)?$/m)?.[1];
      const line = `uncaught ${error.name || "Error"}: ${error.message}${place ? ` (${place})` : ""}`;
      this.#keep("console", line);
      this.#error(line);
    });
    page.on("console", (message) => {
      if (BROWSER_NOTICE.test(message.text())) return;
      this.#keep("console", `${message.type()}: ${message.text()}`);
      if (message.type() === "error") this.#error(`console error: ${message.text()}`);
    });
    page.on("response", (response) => {
      const isCall = ["document", "fetch", "xhr"].includes(response.request().resourceType());
      if ((response.status() < 400 && !isCall) || response.url().endsWith("/favicon.ico")) return;
      const line = `${this.#describe(response.request())} answered ${response.status()}`;
      this.#keep("network", line);
      if (response.status() < 400) return;
      if (response.status() >= 500 && this.#isOwn(response.request())) this.#error(line);
      else this.note(line);
    });
    page.on("requestfailed", (request) => {
      const reason = request.failure()?.errorText;
      if (reason !== "net::ERR_ABORTED") this.#keep("network", `${this.#describe(request)} failed: ${reason}`);
      if (request.isNavigationRequest() && !this.#isOwn(request))
        this.note(`did not leave the app for ${request.url()}`);
      else if (reason !== "net::ERR_ABORTED") this.#noteFailure(request, reason);
    });
    page.on("dialog", (dialog) => this.#answer(dialog).catch(() => {}));
    page.on("download", (download) => {
      this.downloads = [...this.downloads.slice(-20), download];
      this.note(`download: ${download.suggestedFilename()}`);
    });
  }

  /** Queues answers for the next confirms and prompts. With none, a dialog is accepted. */
  prepareAnswers(answers: Answer[]): void {
    // An "accept" that an alert left unused must not take the place of a later answer.
    if (this.#answers.every(({ accept, value }) => accept !== false && value === undefined)) this.#answers.length = 0;
    this.#answers.push(...answers);
  }

  note(text: string): void {
    const line = clip(fold(text.slice(0, 2000)), 300);
    if (this.#log.size >= MAX_NOTES) this.#log.delete([...this.#log][MAX_NOTES / 2] ?? "");
    this.#log.add(line);
    const key = this.#unread.size < MAX_NOTES || this.#unread.has(line) ? line : "others";
    this.#unread.set(key, (this.#unread.get(key) ?? 0) + 1);
  }

  /** The first and the latest notes. */
  log(): string[] {
    const lines = [...this.#log];
    return lines.length > 12 ? [...lines.slice(0, 4), "…", ...lines.slice(-8)] : lines;
  }

  /** The notes since this was last called. */
  news(): string[] {
    const notes = [...this.#unread];
    this.#unread = new Map();
    const lines = notes.slice(0, 8).map(([line, count]) => (count > 1 ? `${line} (${count} times)` : line));
    const rest = notes.slice(8).reduce((sum, [, count]) => sum + count, 0);
    return rest > 0 ? [...lines, `and ${rest} more`] : lines;
  }

  #keep(kind: keyof PageLog["latest"], text: string): void {
    this.latest[kind] = [...this.latest[kind].slice(1 - MAX_LATEST), clip(fold(text.slice(0, 2000)), 300)];
  }

  #error(line: string): void {
    if (this.errors.size < MAX_NOTES) this.errors.add(clip(fold(line), 300));
    this.note(line);
  }

  /** Offline, every font and photo fails again on every page. One of them says as much for its host. */
  #noteFailure(request: Request, reason: string | undefined): void {
    const line = `${this.#describe(request)} failed: ${reason}`;
    const { host } = new URL(request.url());
    if (this.#isOwn(request) || !["font", "image", "stylesheet"].includes(request.resourceType())) {
      this.note(line);
    } else if (!this.#silentHosts.has(host)) {
      this.#silentHosts.add(host);
      this.note(`${line} (no more of this host's pictures and fonts are reported)`);
    }
  }

  #isOwn(request: Request): boolean {
    return originFor(new URL(request.url()), this.#origins) !== undefined;
  }

  #describe(request: Request): string {
    const url = new URL(request.url());
    return `${request.method()} ${this.#isOwn(request) ? url.pathname + url.search : url.href}`;
  }

  async #answer(dialog: Dialog): Promise<void> {
    if (dialog.type() === "beforeunload") return dialog.accept();
    const { accept = true, value = dialog.defaultValue() } = (dialog.type() !== "alert" && this.#answers.shift()) || {};
    this.dialogs = [...this.dialogs.slice(-20), dialog.message()];
    this.note(`${dialog.type()} dialog, ${accept ? "accepted" : "dismissed"}: ${dialog.message()}`);
    return accept ? dialog.accept(value) : dialog.dismiss();
  }
}
