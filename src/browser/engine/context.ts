import type { BrowserContext, BrowserContextOptions, Browser as Chromium } from "playwright-core";
import { initScript } from "../injected/init-script.ts";
import { originFor } from "./origins.ts";
import { isRead, startProxy } from "./proxy.ts";

export interface ContextOptions {
  /** 1280 by 800 unless set. */
  viewport?: { width: number; height: number };
  /** Contexts that share an app's data need different seeds, or their "random" ids collide. */
  seed?: number;
  /** `en-US` unless set. */
  locale?: string;
  storageState?: BrowserContextOptions["storageState"];
  /** A further user of a check, who does not share the first one's login. */
  isStranger?: boolean;
  /** Told of each write that a read-only app was spared, such as `POST http://localhost:3000/todos`. */
  onBlockedWrite?(request: string): void;
  /** Told of each address outside the app that the page was kept from loading. */
  onBlockedAddress?(address: string): void;
}

export const VIEWPORT = { width: 1280, height: 800 };

export async function guardedContext(
  chromium: Chromium,
  { origins, readOnly }: { origins: readonly URL[]; readOnly: boolean },
  {
    viewport = VIEWPORT,
    locale = "en-US",
    storageState,
    seed = 1,
    onBlockedWrite = () => {},
    onBlockedAddress = () => {},
  }: ContextOptions,
): Promise<BrowserContext> {
  const proxy = await startProxy({ origins, readOnly, onBlockedWrite, onBlockedAddress });
  try {
    const context = await chromium.newContext({
      proxy: { server: proxy.url, bypass: "<-loopback>" },
      locale,
      timezoneId: "UTC",
      viewport,
      storageState,
      permissions: ["clipboard-read", "clipboard-write", "microphone"],
      serviceWorkers: readOnly ? "block" : "allow",
    });
    context.on("close", proxy.close);
    await context.addInitScript(initScript(seed));
    if (readOnly) await blockWrites(context, onBlockedWrite);
    return context;
  } catch (error) {
    proxy.close();
    throw error;
  }
}

/** The proxy cannot see inside TLS, so writes are also stopped in the browser. */
async function blockWrites(context: BrowserContext, onBlocked: (request: string) => void): Promise<void> {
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

/**
 * Keeps every tab on an allowed origin. The proxy lets public HTTPS through and cannot tell a font from a page;
 * this sees each hop of each navigation, a popup's first included.
 */
export async function guardNavigation(chromium: Chromium, origins: () => URL[]): Promise<void> {
  const devtools = await chromium.newBrowserCDPSession();
  const isTab = (targetId: string): Promise<boolean> =>
    devtools.send("Target.getTargetInfo", { targetId }).then(
      ({ targetInfo }) => targetInfo.type === "page",
      () => false,
    );
  devtools.on("Fetch.requestPaused", async ({ requestId, request, frameId }) => {
    const leaves = !originFor(new URL(request.url), origins()) && (await isTab(frameId));
    const answer = leaves
      ? devtools.send("Fetch.failRequest", { requestId, errorReason: "Aborted" })
      : devtools.send("Fetch.continueRequest", { requestId });
    await answer.catch(() => {}); // The tab may have closed meanwhile.
  });
  await devtools.send("Fetch.enable", { patterns: [{ resourceType: "Document" }] });
}
