import type { Download, Page } from "playwright-core";
import { NO_CONNECTION } from "../domain/checks/staging.ts";
import { clip, fold, quote } from "./failure.ts";
import { type DialogAnswer, type PageRequest, type SeenDialog, watchPage } from "./page-watcher.ts";

const MAX_NOTES = 200;
const MAX_LATEST = 20;
/** What a page logs this soon after a failure that the check caused is its account of that failure. */
const AFTERMATH_MS = 1000;
/** A failed request is noted by itself, and a sandboxed frame complains of our own probes. */
const BROWSER_NOTICE = /^(Failed to load resource|Blocked script execution)/;

/** What the pages did that does not show in them: errors, failed requests, dialogs and downloads. */
export class PageLog {
  /** Uncaught exceptions, console errors and the app's 5xx answers. */
  readonly errors = new Set<string>();
  /** What a read-only app was spared, a clause each. */
  readonly blockedWrites: string[] = [];
  /** For a person who looks into a failure. Pictures, fonts and code that loaded would crowd out the rest. */
  readonly latest: Record<"console" | "network", string[]> = { console: [], network: [] };
  /** Since the last action began. */
  dialogs: string[] = [];
  downloads: Download[] = [];
  /** The latest of the whole session. */
  allDownloads: Download[] = [];
  #injectedAt = 0;
  readonly #answers: DialogAnswer[] = [];
  readonly #origins: readonly URL[];
  readonly #readOnly: boolean;
  readonly #log = new Set<string>();
  readonly #silentHosts = new Set<string>();
  #unread = new Map<string, number>();

  constructor(origins: readonly URL[], readOnly = false) {
    this.#readOnly = readOnly;
    this.#origins = origins;
  }

  watch(page: Page): void {
    const app = { origins: this.#origins, readOnly: this.#readOnly };
    watchPage(page, app, {
      onException: (error) => {
        const place = error.stack?.match(/\/([^/\s]+:\d+):\d+\)?$/m)?.[1];
        const line = `uncaught ${error.name || "Error"}: ${error.message}${place ? ` (${place})` : ""}`;
        this.#keep("console", line);
        this.#error(line, NO_CONNECTION.test(line));
      },
      onConsole: (type, text) => {
        if (BROWSER_NOTICE.test(text)) return;
        this.#keep("console", `${type}: ${text}`);
        if (type === "error") this.#error(`console error: ${text}`, true);
      },
      onResponse: (request) => {
        const { status, type, url, own } = request;
        if ((status < 400 && !["document", "fetch", "xhr"].includes(type)) || url.endsWith("/favicon.ico")) return;
        if (request.isInjected) return this.#noteInjected(`${describe(request)} answered ${status}`, status >= 400);
        const line = `${describe(request)} answered ${status}`;
        this.#keep("network", line);
        if (status >= 500 && own) this.#error(line);
        else if (status >= 400) this.note(line);
      },
      onFailure: (request, { kind, reason }) => {
        if (request.isInjected) return this.#noteInjected(`${describe(request)} failed`, true);
        if (kind !== "cancelled") this.#keep("network", `${describe(request)} failed: ${reason}`);
        if (request.isNavigation && !request.own) this.note(`did not leave the app for ${request.url}`);
        else if (kind !== "cancelled") this.#noteFailure(request, reason);
      },
      answerFor: () => this.#answers.shift() ?? {},
      onDialog: (dialog) => this.#noteDialog(dialog),
      onDownload: (download) => {
        this.downloads = [...this.downloads.slice(-20), download];
        this.allDownloads = [...this.allDownloads.slice(-20), download];
        this.note(`download: ${download.suggestedFilename()}`);
      },
    });
  }

  /** Queues answers for the next confirms and prompts. With none, a dialog is accepted, unless the app is read-only. */
  prepareAnswers(answers: DialogAnswer[]): void {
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

  /** The likeliest cause among the writes blocked since there were `count`. Pages chatter on sockets unasked. */
  blockedSince(count: number): string | undefined {
    const writes = this.blockedWrites.slice(count);
    return writes.findLast((write) => !write.startsWith("WebSocket")) ?? writes.at(-1);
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

  #noteInjected(what: string, isFailure: boolean): void {
    if (isFailure) this.#injectedAt = Date.now();
    const line = `${what}, as the check asked`;
    this.#keep("network", line);
    this.note(line);
  }

  #error(line: string, mayBeAftermath = false): void {
    const isExcused = mayBeAftermath && Date.now() - this.#injectedAt < AFTERMATH_MS;
    if (!isExcused && this.errors.size < MAX_NOTES) this.errors.add(clip(fold(line), 300));
    this.note(line);
  }

  /** Offline, every font and photo fails again on every page. One of them says as much for its host. */
  #noteFailure(request: PageRequest, reason: string): void {
    const line = `${describe(request)} failed: ${reason}`;
    const { host } = new URL(request.url);
    if (request.own || !["font", "image", "stylesheet"].includes(request.type)) {
      this.note(line);
    } else if (!this.#silentHosts.has(host)) {
      this.#silentHosts.add(host);
      this.note(`${line} (no more of this host's pictures and fonts are reported)`);
    }
  }

  #noteDialog({ type, message, accepted, withheld }: SeenDialog): void {
    this.dialogs = [...this.dialogs.slice(-20), message];
    if (withheld) this.blockedWrites.push(`The dialog ${quote(message, 120)} was declined`);
    const fate = withheld ? "declined, as the app is read-only here" : accepted ? "accepted" : "dismissed";
    this.note(`${type} dialog, ${fate}: ${message}`);
  }
}

function describe({ method, url, own }: PageRequest): string {
  const { pathname, search, href } = new URL(url);
  return `${method} ${own ? pathname + search : href}`;
}
