import { readFile, stat } from "node:fs/promises";
import { extname } from "node:path";
import { originFor, originsOf } from "../../browser/engine/origins.ts";
import { quote, StepFailure } from "../../browser/failure.ts";
import { patiently } from "../../browser/patience.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { fitsWildcard } from "../../browser/wildcard.ts";
import type { Action } from "../../domain/checks/steps.ts";

const LARGEST_MB = 50;
/** It exists only in the tab that shows the file. Like a file on disk, it has storage and is a secure context. */
const ORIGIN = "http://download.localhost";
const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".htm": "text/html; charset=utf-8",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};

/** The newest file of this name that any user of the session has downloaded. */
export async function downloaded(session: BrowserSession, pattern = "*"): Promise<{ name: string; buffer: Buffer }> {
  const download = await patiently(session, async () => {
    const { allDownloads } = session.pageLog;
    const found = allDownloads.findLast((each) => fitsWildcard(each.suggestedFilename(), pattern));
    if (found) return found;
    const names = allDownloads.map((each) => each.suggestedFilename());
    throw new StepFailure("expectation", `No download is named ${pattern}. So far there are ${quote(names)}.`);
  });
  const name = download.suggestedFilename();
  const failure = await download.failure();
  if (failure) throw new StepFailure("expectation", `The download of ${quote(name)} failed: ${failure}`);
  const path = await download.path();
  if ((await stat(path)).size > LARGEST_MB * 1e6)
    throw new StepFailure("check", `${quote(name)} is larger than ${LARGEST_MB} MB.`);
  return { name, buffer: await readFile(path) };
}

/** Shows a download in the tab `download`, as on a machine that has neither the app's server nor its storage. */
export async function openDownload(session: BrowserSession, step: Extract<Action, { do: "open" }>): Promise<void> {
  const { name, buffer } = await downloaded(session, step.download);
  const type = TYPES[extname(name).toLowerCase()];
  if (!type && buffer.subarray(0, 2000).includes(0))
    throw new StepFailure("check", `${quote(name)} cannot be opened: it is not a page, a picture or text.`);
  await session.switchTab("download");
  const page = await session.blankTab();
  const address = new URL(encodeURIComponent(name), ORIGIN).href;
  const origins = originsOf(session.app);
  await page.unrouteAll();
  await page.route(
    (url) => url.origin === ORIGIN || originFor(url, origins) !== undefined,
    (route, request) => {
      if (request.url() === address)
        return route.fulfill({ contentType: type ?? "text/plain; charset=utf-8", body: buffer });
      const isOfFile = !request.isNavigationRequest() && page.url().startsWith(ORIGIN);
      return isOfFile ? route.abort("connectionrefused") : route.fallback();
    },
  );
  await session.load(page, (_, options) => page.goto(address, options));
}
