// Uses an app as its owner would: enters data, and comes back later to look at it.
import type { Browser } from "../../browser/engine/chromium.ts";
import { addressChanges } from "../../browser/read-only/addresses.ts";
import { BrowserSession } from "../../browser/session.ts";
import { CALM } from "../../browser/settle.ts";
import { type Login, signedIn } from "../../checks/login.ts";
import { perform } from "../../checks/perform.ts";
import type { Check, Setups } from "../../domain/checks/check.ts";
import { isAction, Step } from "../../domain/checks/steps.ts";
import type { App } from "../../domain/ports/app.ts";

const MOST = { entryMs: 90_000, browsers: 3, pages: 15 };
const PATIENCE_MS = 2000;
const DESTROYS = /delete|remove|clear|reset|discard|empty/i;

/** What entering data left in the browser. */
export interface Traces {
  logins: Extract<Login, { state: unknown }>[];
  paths: string[];
  /** How many of the entries there was time for. */
  entered: number;
}

export interface Seen {
  /** In lower case, with single spaces. */
  text: string;
  errors: string[];
}

export const plain = (text: string): string => text.toLowerCase().replace(/\s+/g, " ").trim();

/** The actions of each check, up to one that would take data away. They type the same words on every app. */
export function entriesOf(checks: Check[], setups: Setups): Step[][] {
  return checks.map(({ use, steps }, index) => {
    const actions = [...(setups[use ?? ""] ?? []), ...steps].filter(isAction).filter((step) => step.do !== "restart");
    const end = actions.findIndex((step) => ["click", "api"].includes(step.do) && DESTROYS.test(JSON.stringify(step)));
    const written = JSON.stringify(end < 0 ? actions : actions.slice(0, end));
    return Step.array().parse(JSON.parse(written.replace(/\$\{unique\}/g, `entry${index}x`)));
  });
}

/** Performs the entries on the same data, each in a new browser. One that fails has still entered something. */
export async function enter(browser: Browser, app: App, entries: Step[][], signal: AbortSignal): Promise<Traces> {
  const [states, paths] = [new Map<string, Traces["logins"][number]>(), new Set(["/"])];
  const deadline = Date.now() + MOST.entryMs;
  let entered = 0;
  for (const steps of entries) {
    signal.throwIfAborted();
    if (Date.now() > deadline) break;
    const session = new BrowserSession(browser, app, { patienceMs: PATIENCE_MS });
    try {
      await perform(session, steps);
      await session.settle(CALM.leaving);
      const state = await (await session.context()).storageState({ indexedDB: true });
      states.set(JSON.stringify(state), { state });
      const path = pathIn(app, session.current?.url() ?? "");
      if (path) paths.add(path);
    } catch {
    } finally {
      await session.close();
    }
    entered += 1;
  }
  const fullest = [...states].sort(([one], [other]) => other.length - one.length).slice(0, MOST.browsers);
  return { logins: fullest.map(([, login]) => login), paths: [...paths], entered };
}

/** Opens the pages where the entries ended, and those that they link to, in each browser that was left. */
export async function lookAround(browser: Browser, app: App, traces: Traces, signal: AbortSignal): Promise<Seen> {
  const [texts, errors]: [string[], string[]] = [[], []];
  for (const each of traces.logins.length > 0 ? traces.logins.map((login) => signedIn(browser, login)) : [browser]) {
    const session = new BrowserSession(each, app, { patienceMs: PATIENCE_MS });
    const paths = new Set(traces.paths);
    let opened = 0;
    try {
      for (const path of paths) {
        signal.throwIfAborted();
        if (++opened > MOST.pages) break;
        if (await perform(session, [{ do: "goto", path }])) continue;
        await session.settle(CALM.leaving);
        const page = await session.current?.evaluate(readPage).catch(() => undefined);
        texts.push(page?.text ?? "");
        for (const link of page?.links ?? []) paths.add(pathIn(app, link) ?? "/");
      }
      errors.push(...[...session.pageLog.errors].filter((error) => !error.startsWith("console error")));
    } finally {
      await session.close();
    }
  }
  return { text: plain(texts.join(" ")), errors: [...new Set(errors)] };
}

function readPage(): { text: string; links: string[] } {
  const typed = [...document.querySelectorAll<HTMLInputElement>("input, textarea")].map(({ value }) => value);
  const links = [...document.querySelectorAll<HTMLAnchorElement>("a[href]:not([download])")].map(({ href }) => href);
  // biome-ignore lint/performance/useDomNodeTextContent: only what is shown counts.
  return { text: [document.body.innerText, ...typed].join(" "), links };
}

/** Nothing for an address outside the app, or for one that signs out or deletes. */
function pathIn(app: App, address: string): string | undefined {
  const isOwn = typeof address === "string" && address.startsWith(`${new URL(app.url).origin}/`);
  return isOwn && !addressChanges(address, app.url, false) ? address.slice(new URL(app.url).origin.length) : undefined;
}
