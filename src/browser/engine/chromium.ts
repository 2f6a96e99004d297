import { mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import type { BrowserContext, Browser as Chromium } from "playwright-core";
import which from "which";
import type { App } from "../../domain/ports/app.ts";
import { messageOf, UsageError } from "../../domain/util/errors.ts";
import type { Mask } from "../../domain/util/secrets.ts";
import { noteCanvasText } from "../injected/secrets.ts";
import { type ContextOptions, guardedContext, guardNavigation } from "./context.ts";
import { originsOf } from "./origins.ts";

export interface Browser {
  /** Origins besides the app's that the user allows. */
  readonly allowOrigins: readonly string[];
  /** The secrets that no picture may show. */
  readonly mask?: Mask;
  /** A context that reaches only this app, the allowed origins and, unless restricted, public HTTPS. The caller closes it. */
  openContext(app: App, options?: ContextOptions): Promise<BrowserContext>;
  close(): Promise<void>;
}

const COMMANDS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const HEADLESS_SHELLS = ["chromium-headless-shell", "chrome-headless-shell"];
const MAC_APPS = ["Google Chrome", "Chromium"].flatMap((name) =>
  ["/", homedir()].map((root) => join(root, "Applications", `${name}.app`, "Contents/MacOS", name)),
);

// This list replaces Playwright's own, so it repeats that one; a test keeps the two in step.
const DISABLED_FEATURES = [
  "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable",
  "LensOverlay,MediaRouter,PaintHolding,SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning",
  "AvoidCorsURLLoaderRestartOnRedirect,TcpPortRandomizationWin,OptimizationHints,NetworkTimeServiceQuerying",
  "AimEnabled,PreconnectToSearch,msForceBrowserSignIn,msEdgeUpdateLaunchServicesPreferredVersion",
  // These start two more processes for every context, to draw an address bar that no one sees.
  "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI",
  "SpareRendererForSitePerProcess",
  // It would describe each of the app's forms to Google.
  "AutofillServerCommunication",
];

export const FLAGS = [
  `--disable-features=${DISABLED_FEATURES.join(",")}`,
  "--disable-quic",
  // Drawing is then the same on every machine, and cheaper than an emulated GPU. WebGL still works.
  "--disable-gpu",
  // Nothing goes round the proxy, which does its own look-ups.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  // The headless shell reads the second of these, and the full browser only the first.
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  // A page never gets the machine's real microphone or camera.
  "--use-fake-device-for-media-stream",
  "--disable-smooth-scrolling",
  // Playwright's settings for a mouse, and one more: reading a page would wait for ever on a lazy iframe.
  "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4,lazyLoadEnabled=false",
];

/** A setting that names no program gives `undefined`, not some other browser. */
export async function findChromium(setting?: string): Promise<string | undefined> {
  for (const candidate of setting ? [setting] : [...COMMANDS, ...MAC_APPS, ...HEADLESS_SHELLS]) {
    const found = await which(candidate, { nothrow: true });
    if (found) return found;
  }
  if (setting) return undefined;
  const { chromium } = await import("playwright-core");
  return (await which(chromium.executablePath(), { nothrow: true })) ?? undefined;
}

/** For the harness's own use. The headless shell opens a context with less than half of the full browser's work. */
export async function findHeadlessChromium(setting?: string): Promise<string | undefined> {
  const shells = setting ? [] : await Promise.all(HEADLESS_SHELLS.map((name) => findChromium(name)));
  return shells.find(Boolean) ?? findChromium(setting);
}

export async function launchBrowser(options: {
  executablePath: string;
  allowOrigins?: readonly string[] | undefined;
  mask?: Mask;
}): Promise<Browser> {
  const { executablePath, allowOrigins = [], mask } = options;
  const wrong = allowOrigins.find((origin) => !/^https?:\/\//.test(origin) || !URL.canParse(origin));
  if (wrong !== undefined) throw new UsageError(`"${wrong}" is not an origin. Write it like https://example.com.`);

  const home = await mkdtemp(join(tmpdir(), "whetstone-browser-"));
  const removeHome = (): Promise<void> => rm(home, { recursive: true, force: true, maxRetries: 3 });
  const originsInUse = new Set<URL[]>();
  let isClosed = false;

  async function start(): Promise<Chromium> {
    const chromium = await startChromium(executablePath, home);
    await guardNavigation(chromium, () => [...originsInUse].flat());
    return chromium;
  }

  let running = start();
  await running.catch(async (error) => {
    await removeHome();
    throw new UsageError(`The browser at ${executablePath} did not start: ${messageOf(error).slice(0, 1500)}`);
  });

  function connected(): Promise<Chromium> {
    if (isClosed) throw new Error("The browser is closed.");
    running = running.then((chromium) => (chromium.isConnected() ? chromium : start()), start);
    return running;
  }

  return {
    allowOrigins,
    mask,
    async openContext(app, contextOptions = {}) {
      const origins = originsOf(app, allowOrigins);
      const open = (chromium: Chromium): Promise<BrowserContext> =>
        guardedContext(
          chromium,
          { origins, network: app.network, readOnly: app.readOnly ?? false, home: app.url },
          contextOptions,
        );
      const chromium = await connected();
      const context = await open(chromium).catch(async (error) => {
        if (chromium.isConnected()) throw error;
        return open(await connected());
      });
      if (mask && !mask.isEmpty) await context.addInitScript(noteCanvasText);
      originsInUse.add(origins);
      return context.on("close", () => originsInUse.delete(origins));
    },
    async close() {
      isClosed = true;
      await running.then((chromium) => chromium.close()).catch(() => {});
      await removeHome();
    },
  };
}

/** Chromium is driven through a pipe and exits when that closes, so it outlives no kind of death of the harness. */
async function startChromium(executablePath: string, home: string): Promise<Chromium> {
  const { chromium } = await import("playwright-core");
  const launch = (chromiumSandbox: boolean): Promise<Chromium> =>
    chromium.launch({
      executablePath,
      chromiumSandbox,
      args: FLAGS,
      env: { PATH: process.env.PATH ?? "", HOME: home, LANG: "C.UTF-8", TZ: "UTC" },
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  // Chromium's own sandbox starts neither as root nor in most containers.
  return process.getuid?.() === 0 ? launch(false) : launch(true).catch(() => launch(false));
}
