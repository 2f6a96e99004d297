import type { BrowserContext, Request, Response, WebSocket } from "playwright-core";
import { originFor } from "../../browser/engine/origins.ts";
import { isRead } from "../../browser/engine/proxy.ts";
import { within } from "../../browser/failure.ts";
import { isInjected } from "../../browser/interceptions.ts";
import { hangMs, stretched } from "../../browser/settle.ts";

/** A request to the app with its answer, or a WebSocket message with those that came after it. */
export interface Call {
  /** `WS` for a message. */
  method: string;
  url: string;
  body: string;
  /** The number of the action that was under way; 0 in the set-up. */
  step: number;
  /** The number of the proof that it is part of, if any. */
  proof: number | undefined;
  /** An `api` step sent it, and not a page. */
  isOfCheck?: boolean;
  /** The check failed or answered it, so the app never saw it. */
  isInjected?: boolean;
  /** The browser of the user whose page sent it. */
  context?: BrowserContext;
  status?: number;
  /** The rest is kept only for what is not a GET. */
  headers?: { name: string; value: string }[];
  answer?: Buffer | undefined;
  sentCookies?: string | undefined;
  replies?: (string | Buffer)[];
  /** Settles once all of the answer is read. */
  read?: Promise<void>;
}

const MOST = { calls: 5000, exceptions: 200, replies: 50, bodyCharacters: 20_000 };
const ANSWERS_MS = 500;
const DATA_TYPES = ["document", "fetch", "xhr"];
const HEARTBEAT = /^(\d{1,2}(probe)?|\W*(type\W+)?(ping|pong|heartbeat)\b.{0,60})$/is;

export const isHeartbeat = (body: string): boolean => HEARTBEAT.test(body);

/** What the pages of one visit sent to the app, and what they threw. */
export class Traffic {
  readonly calls: Call[] = [];
  readonly exceptions: { text: string; proof: number | undefined }[] = [];
  /** The names of the cookies that the server has set. */
  readonly serverCookies = new Set<string>();
  step = 0;
  proof: number | undefined;
  readonly #origins: readonly URL[];

  constructor(origins: readonly URL[]) {
    this.#origins = origins;
  }

  isOwn(url: string): boolean {
    return originFor(new URL(url), this.#origins) !== undefined;
  }

  watch(context: BrowserContext): void {
    const calls = new WeakMap<Request, Call>();
    const callOf = (request: Request): Call =>
      Object.assign(this.add(request.method(), request.url(), bodyOf(request)), { context });
    context.on("request", (request) => {
      const isData = DATA_TYPES.includes(request.resourceType()) || !isRead(request.method());
      if (isData && this.isOwn(request.url())) calls.set(request, callOf(request));
    });
    context.on("response", (response) => {
      const request = response.request();
      const isFault = response.status() >= 500 && this.isOwn(request.url()) && !request.url().endsWith("/favicon.ico");
      const call = calls.get(request) ?? (isFault ? callOf(request) : undefined);
      if (!call) return;
      call.status = response.status();
      if (isInjected(request)) call.isInjected = true;
      // The page may have closed meanwhile.
      call.read = this.#readAnswer(call, response).catch(() => {});
    });
    context.on("requestfailed", (request) => {
      const call = calls.get(request);
      if (call && isInjected(request)) call.isInjected = true;
    });
    context.on("weberror", (thrown) => {
      const { name, message } = thrown.error();
      if (this.exceptions.length >= MOST.exceptions) this.exceptions.splice(MOST.exceptions / 2, 1);
      this.exceptions.push({ text: `uncaught ${name || "Error"}: ${message.slice(0, 2000)}`, proof: this.proof });
    });
    context.on("page", (page) => page.on("websocket", (socket) => this.#watchSocket(socket)));
  }

  /** Waits for the answers that are still being read. */
  async answersRead(): Promise<void> {
    await within(hangMs(), Promise.all(this.calls.map(({ read }) => read)));
  }

  add(method: string, url: string, body = ""): Call {
    const call = { method, url, body, step: this.step, proof: this.proof };
    if (this.calls.length >= MOST.calls) this.calls.splice(MOST.calls / 2, 1);
    this.calls.push(call);
    return call;
  }

  async #readAnswer(call: Call, response: Response): Promise<void> {
    // A redirect has no body, and a page that moves on takes its answers with it.
    const answer = isRead(call.method) ? undefined : response.body().catch(() => undefined);
    const headers = await response.headersArray();
    for (const { name } of cookiesSetBy({ headers })) this.serverCookies.add(name);
    if (!answer) return;
    call.sentCookies = (await response.request().allHeaders()).cookie;
    call.headers = headers;
    // An answer that streams may never end, and is not waited for.
    const whole = answer.then((bytes) => (call.answer = bytes));
    await within(stretched(ANSWERS_MS), whole);
  }

  #watchSocket(socket: WebSocket): void {
    if (!this.isOwn(socket.url())) return;
    let last: Call | undefined;
    socket.on("framesent", ({ payload }) => {
      const body = String(payload).slice(0, MOST.bodyCharacters);
      if (!isHeartbeat(body)) last = Object.assign(this.add("WS", socket.url(), body), { replies: [] });
    });
    socket.on("framereceived", ({ payload }) => {
      if (last?.replies && last.proof === this.proof && last.replies.length < MOST.replies) last.replies.push(payload);
    });
  }
}

export const bodyOf = (request: Request): string => (request.postData() ?? "").slice(0, MOST.bodyCharacters);

export function cookiesSetBy({ headers = [] }: Pick<Call, "headers">): { name: string; value: string }[] {
  return headers
    .filter(({ name }) => name.toLowerCase() === "set-cookie")
    .map(({ value: line }) => {
      const [, name = "", value = ""] = /^([^=]*)=([^;]*)/.exec(line) ?? [];
      return { name: name.trim(), value };
    });
}
