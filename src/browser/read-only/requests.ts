import type { BrowserContext, Browser as Chromium, Request } from "playwright-core";
import { originFor } from "../engine/origins.ts";
import { isRead } from "../engine/proxy.ts";
import { dropSpeculationRules } from "../injected/speculation.ts";
import { addressChanges } from "./addresses.ts";

interface Guarded {
  /** The address that the user gave. */
  home: string;
  origins: readonly URL[];
}

/** A call to someone's API counts too. Another site's pictures and code are only files. */
function isChangingRead(request: { method: string; url: string; type: string }, { home, origins }: Guarded): boolean {
  const isCall = /^(fetch|xhr|ping)$/i.test(request.type);
  const mayAct = isCall || /^document$/i.test(request.type) || isOwn(request.url, origins);
  return isRead(request.method) && mayAct && addressChanges(request.url, home, isCall);
}

const isOwn = (url: string, origins: readonly URL[]): boolean => originFor(new URL(url), origins) !== undefined;

/** An aborted navigation leaves the tab where it was, and not on an error page. */
const isPage = (type: string): boolean => /^document$/i.test(type);

/** The proxy cannot see inside TLS, so writes are also stopped in the browser. */
export async function blockWrites(context: BrowserContext, onBlocked: (request: string) => void): Promise<void> {
  await context.route("**/*", (route, request) => {
    if (isRead(request.method())) return route.fallback();
    onBlocked(`${request.method()} ${request.url()}`);
    return route.abort("blockedbyclient");
  });
  await context.routeWebSocket(/^wss:/, (socket) => {
    socket.connectToServer();
    socket.onMessage(() => onBlocked(`WebSocket message to ${socket.url()}`));
  });
}

/** Stops each GET that says by its address that it changes something. */
export async function blockChangingReads(
  chromium: Chromium,
  context: BrowserContext,
  app: Guarded,
  onBlocked: (request: string) => void,
): Promise<void> {
  const changes = (request: Request): boolean =>
    isChangingRead({ method: request.method(), url: request.url(), type: request.resourceType() }, app);
  context.on("request", (request) => {
    if (changes(request) && !isPrefetch(request)) onBlocked(`${request.method()} ${request.url()}`);
  });
  await context.route("**/*", (route, request) =>
    changes(request) ? route.abort(isPage(request.resourceType()) ? "aborted" : "blockedbyclient") : route.fallback(),
  );
  await context.addInitScript(dropSpeculationRules);
  await blockRedirects(chromium, context, app);
}

/** Playwright's routes miss the later hops of a redirect. The browser as a whole sees them. */
async function blockRedirects(chromium: Chromium, context: BrowserContext, app: Guarded): Promise<void> {
  const devtools = await chromium.newBrowserCDPSession();
  context.on("close", () => devtools.detach().catch(() => {}));

  let ownId: string | undefined;
  context.once("page", async (page) => {
    const target = context.newCDPSession(page).then((tab) => tab.send("Target.getTargetInfo"));
    ownId = (await target.catch(() => undefined))?.targetInfo.browserContextId;
  });

  /** It also sees other contexts, such as the one in which a --login check signs in. In doubt, a request is ours. */
  async function isOfAnotherContext(targetId: string): Promise<boolean> {
    const { targetInfo } = await devtools.send("Target.getTargetInfo", { targetId });
    return ownId !== undefined && targetInfo.browserContextId !== ownId;
  }

  devtools.on("Fetch.requestPaused", async ({ requestId, request: { method, url }, resourceType: type, frameId }) => {
    const changes = isOwn(url, app.origins) && isChangingRead({ method, url, type }, app);
    const answer =
      changes && !(await isOfAnotherContext(frameId).catch(() => false))
        ? devtools.send("Fetch.failRequest", { requestId, errorReason: isPage(type) ? "Aborted" : "BlockedByClient" })
        : devtools.send("Fetch.continueRequest", { requestId });
    await answer.catch(() => {}); // The tab may have closed meanwhile.
  });
  await devtools.send("Fetch.enable");
}

/** No one asked for it, so nothing is lost without it. */
function isPrefetch(request: Request): boolean {
  return Object.entries(request.headers()).some(
    ([name, value]) => name.endsWith("-prefetch") || (name.endsWith("purpose") && value.includes("prefetch")),
  );
}
