import type { BrowserContext, BrowserContextOptions, Browser as Chromium } from "playwright-core";
import type { PageNetwork } from "../../domain/ports/app.ts";
import { initScript } from "../injected/init-script.ts";
import { blockChangingReads, blockWrites } from "../read-only/requests.ts";
import { originFor } from "./origins.ts";
import { startProxy } from "./proxy.ts";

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
  /** Only GET and HEAD are sent, even where the app is not read-only. */
  sendsNoWrites?: boolean;
  /** Told of each write that a read-only app was spared, such as `POST http://localhost:3000/todos`. */
  onBlockedWrite?(request: string): void;
  /** Told of each address outside the app that the page was kept from loading. */
  onBlockedAddress?(address: string): void;
  /** Told of each host that the sandbox's rule kept from the page. */
  onRefusedHost?(host: string): void;
}

export const VIEWPORT = { width: 1280, height: 800 };

export async function guardedContext(
  chromium: Chromium,
  {
    origins,
    network,
    readOnly,
    home = String(origins[0]),
  }: { origins: readonly URL[]; network?: PageNetwork; readOnly: boolean; home?: string },
  {
    viewport = VIEWPORT,
    locale = "en-US",
    storageState,
    seed = 1,
    sendsNoWrites = readOnly,
    onBlockedWrite = () => {},
    onBlockedAddress = () => {},
    onRefusedHost = () => {},
  }: ContextOptions,
): Promise<BrowserContext> {
  const proxy = await startProxy({
    origins,
    network,
    readOnly: sendsNoWrites,
    onBlockedWrite,
    onBlockedAddress,
    onRefusedHost,
  });
  try {
    const context = await chromium.newContext({
      proxy: { server: proxy.url, bypass: "<-loopback>" },
      locale,
      timezoneId: "UTC",
      viewport,
      storageState,
      permissions: ["clipboard-read", "clipboard-write", "microphone"],
      serviceWorkers: sendsNoWrites ? "block" : "allow",
    });
    context.on("close", proxy.close);
    await context.addInitScript(initScript(seed));
    if (sendsNoWrites) await blockWrites(context, onBlockedWrite);
    if (readOnly) await blockChangingReads(chromium, context, { home, origins }, onBlockedWrite);
    return context;
  } catch (error) {
    proxy.close();
    throw error;
  }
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
