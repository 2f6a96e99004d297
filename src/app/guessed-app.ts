import { unescape as unescapePath } from "node:querystring";
import type { Browser } from "../browser/engine/chromium.ts";
import type { App, AppSource } from "../domain/ports/app.ts";
import { MANIFEST_FILE } from "../domain/settings/manifest.ts";
import { AppFailure } from "../domain/util/errors.ts";
import { oneLine, someOf } from "../domain/util/text.ts";
import { adviceToWrite } from "./detect/detect.ts";
import type { Guess } from "./detect/guess.ts";
import { answerAt } from "./readiness.ts";

/** A development server compiles a page when it is first asked for. */
const FIRST_PAGE_MS = 120_000;
const FIRST_TEXT_MS = 5000;
/** Every guess installs the same packages, so after this failure the next would fail too. */
const NO_PACKAGES = /npm error code E(?!RESOLVE|LIFECYCLE)|ERR_PNPM_(?!RECURSIVE)|No matching distribution/;
/** How npm and pnpm say that a package's install script failed. Often only some tool needs that package. */
const SCRIPT_FAILED = /^npm error path .*node_modules|node_modules\/\S+ \w*install: Failed/m;

export interface Guessing {
  /** The folder that the user knows the project by. */
  folder: string;
  /** Installs the project with this manifest. */
  install(manifest: string): Promise<AppSource>;
  /** The names of the settings that the user gave the app. */
  given: string[];
  browser(): Browser | Promise<Browser>;
  say(text: string): void;
}

/** Tries each guess until one serves its front page. Throws an `AppFailure` with a log and a manifest if none does. */
export async function firstThatStarts(
  guesses: Guess[],
  { folder, install, given, browser, say }: Guessing,
): Promise<{ guess: Guess; source: AppSource }> {
  const [best] = guesses;
  const unset = best?.unset.filter((name) => !given.includes(name)) ?? [];
  const lacks = unset.length > 0 ? ` It has no real value for ${someOf(unset)}; --app-env FILE gives it settings.` : "";
  const failures: string[] = [];
  let left = [...guesses];
  for (let guess = left.shift(); guess; guess = left.shift()) {
    const failure = failures.at(-1);
    say(
      failure
        ? `That did not start: ${gistOf(failure)}\nTrying ${guess.summary}.`
        : `There is no ${MANIFEST_FILE}, so trying ${guess.summary}.${lacks}`,
    );
    try {
      const source = await install(guess.manifest);
      const app = await source.launch();
      try {
        await requireFrontPage(app);
        if (unset.length > 0) await requireNoCrash(app, await browser());
      } finally {
        await app.stop();
      }
      return { guess, source };
    } catch (error) {
      if (!(error instanceof AppFailure)) throw error;
      failures.push(error.message);
      if (NO_PACKAGES.test(error.message)) break;
      if (guess.withoutScripts && SCRIPT_FAILED.test(error.message))
        left = [guess, ...left].flatMap((each) => each.withoutScripts ?? []);
    }
  }
  throw new AppFailure(
    `Whetstone took it for ${best?.summary}, which may be wrong. ${failures[0]}\n\n` +
      (failures.length > 1 ? `The last way failed too: ${gistOf(failures.at(-1) ?? "")}\n` : "") +
      `It ran from a copy with none of the files that git ignores, such as .env.${lacks} ${adviceToWrite(folder, best?.manifest)}`,
  );
}

/** A server that is up, with no page where people would open it, was started wrongly or needs a start path. */
export async function requireFrontPage(app: App): Promise<void> {
  const { port, pathname, search } = new URL(app.url);
  const outside = await app.network?.portFor({ name: "localhost", port: Number(port) });
  const answer = await answerAt(outside ?? Number(port), unescapePath(pathname + search), { timeoutMs: FIRST_PAGE_MS });
  if (answer && answer.status < 400) return;
  const advice = answer?.status === 404 ? " If its pages begin elsewhere, give --path, such as --path /admin/." : "";
  throw new AppFailure(`It answers ${answer?.status ?? "nothing"} at ${pathname}.${advice}\n${app.logs()}`);
}

/** A page that throws before it shows anything may only lack its settings, which is no crash of the app's. */
async function requireNoCrash(app: App, browser: Browser): Promise<void> {
  const context = await browser.openContext(app);
  try {
    const page = await context.newPage();
    const thrown: string[] = [];
    page.on("pageerror", ({ message }) => thrown.push(message));
    const isShown = await page
      .goto(app.url, { waitUntil: "domcontentloaded" })
      .then(() => page.waitForFunction("document.body?.innerText.trim()", null, { timeout: FIRST_TEXT_MS }))
      .then(Boolean, () => false);
    if (!isShown && thrown[0]) throw new AppFailure(`Its front page is blank, with the error: ${thrown[0]}`);
  } finally {
    await context.close();
  }
}

/** The line of a log that most likely names the cause. */
function gistOf(failure: string): string {
  const [opening = "", ...log] = failure.split("\n");
  const cause =
    log.findLast((line) => line.includes("--allow-host")) ??
    log.find((line) => /^(?!\$ ).*error\b/i.test(line) && !/^>|\bwarn/i.test(line));
  return oneLine(cause ?? opening, 400);
}
