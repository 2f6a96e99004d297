import { lstatSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { quote } from "shell-quote";
import type { Environment } from "./environment.ts";
import { entriesOf } from "./programs.ts";

/** The browsers that a confined process can start for itself. */
export interface Browsers {
  /** The machine's Chromium or Chrome. */
  chromium?: string;
  /** The builds that Playwright has downloaded for the user. */
  downloaded: string[];
}

// Each release of Playwright looks for a folder with its own revision in the name: 1,000 in 2022, and 50 more a year.
const REVISIONS = Array.from({ length: 500 }, (_, index) => 1000 + index);
const FFMPEG_REVISIONS = Array.from({ length: 20 }, (_, index) => 1007 + index);
const CHROME_FOR_TESTING = "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing";
const EXECUTABLES = [
  ...["linux", "linux64", "linux-arm64"].map((platform) => `chrome-${platform}/chrome`),
  ...["linux", "mac"].map((platform) => `chrome-${platform}/headless_shell`),
  ...["linux64", "linux-arm64", "mac-x64", "mac-arm64"].map(
    (platform) => `chrome-headless-shell-${platform}/chrome-headless-shell`,
  ),
  ...["mac-x64", "mac-arm64"].map((platform) => `chrome-${platform}/${CHROME_FOR_TESTING}`),
  "chrome-mac/Chromium.app/Contents/MacOS/Chromium",
];

export function findBrowsers(chromium: string | undefined, user: NodeJS.ProcessEnv): Browsers {
  const caches = join(user.HOME ?? "/", process.platform === "darwin" ? "Library/Caches" : ".cache");
  const folder = user.PLAYWRIGHT_BROWSERS_PATH ?? join(caches, "ms-playwright");
  // Beside the builds lie profiles, with the user's cookies.
  const builds = entriesOf(folder).filter(({ name }) => /^(chromium\w*|firefox|webkit\w*|ffmpeg)-\d+$/.test(name));
  return { chromium, downloaded: builds.map(({ name }) => join(folder, name)) };
}

/**
 * Lets a project's browser tests run as they are, with nothing to download. Whichever build Playwright asks for, it
 * finds the user's copy of it, or else the machine's Chromium. Returns the variables that point there.
 */
export function offerBrowsers({ chromium, downloaded }: Browsers, home: string, path = ""): Environment {
  const folder = join(home, ".browsers");
  const launcher = join(folder, "machine/bin/chromium");
  // Whatever is there already may be a link of the confined process's making, so nothing is written through it.
  if (!lstatSync(folder, { throwIfNoEntry: false })) {
    mkdirSync(folder);
    const builds = new Map(downloaded.map((build) => [basename(build), build]));
    if (chromium) {
      writeLauncher(launcher, chromium);
      const names = REVISIONS.flatMap((revision) => [`chromium-${revision}`, `chromium_headless_shell-${revision}`]);
      for (const name of [...names, ...FFMPEG_REVISIONS.map((revision) => `ffmpeg-${revision}`)])
        if (!builds.has(name)) builds.set(name, "machine");
    }
    for (const [name, target] of builds) symlinkSync(target, join(folder, name));
  }
  return {
    PLAYWRIGHT_BROWSERS_PATH: folder,
    PLAYWRIGHT_SKIP_BROWSER_GC: "1",
    PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS: "1",
    ...(chromium && {
      CHROME_BIN: launcher,
      PUPPETEER_EXECUTABLE_PATH: launcher,
      PATH: `${dirname(launcher)}:${path}`,
    }),
  };
}

function writeLauncher(launcher: string, chromium: string): void {
  const folder = join(launcher, "../..");
  mkdirSync(dirname(launcher), { recursive: true });
  // Chromium's own sandbox cannot start inside another.
  writeFileSync(launcher, `#!/bin/sh\nexec ${quote([chromium])} --no-sandbox "$@"\n`, { mode: 0o755 });
  writeFileSync(join(folder, "INSTALLATION_COMPLETE"), "");
  for (const executable of EXECUTABLES) {
    mkdirSync(dirname(join(folder, executable)), { recursive: true });
    symlinkSync(launcher, join(folder, executable));
  }
}
