import { diffArrays } from "diff";
import type { Page } from "playwright-core";
import { isRead } from "../../browser/engine/proxy.ts";
import { clip, fold, LATE, within } from "../../browser/failure.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { framesOf } from "../../browser/settle.ts";
import type { Effects } from "../../domain/checks/effects.ts";
import { isSignIn } from "./calls.ts";
import { type Tables, tableChanges, tableReader } from "./database.ts";
import { type Stored, storageChanges, storageOf } from "./storage.ts";
import type { Call } from "./traffic.ts";

const MOST = { items: 8, characters: 160 };
const READING_MS = 3000;

interface State {
  tables: Tables | undefined;
  stored: Stored | undefined;
  lines: string[] | undefined;
  mails: Set<unknown>;
}

/** What was seen to happen while a proving action was under way. */
export interface Observed {
  step: number;
  calls: Call[];
  errors: string[];
  downloads: string[];
}

/** Gives a function to call before a proving action, which in turn gives the one to call after it. */
export function effectsRecorder(session: BrowserSession): () => Promise<(observed: Observed) => Promise<Effects>> {
  const readTables = tableReader(session.app);
  // Masked before it is cut, as part of a secret would no longer be known for one.
  const short = (text: string): string => clip(fold(session.mask?.text(text) ?? text), MOST.characters);

  async function state(withTables: boolean): Promise<State> {
    const page = session.current;
    const [tables, stored, lines] = await Promise.all([
      withTables ? readTables() : undefined,
      page && storageOf(page),
      page && within(READING_MS, linesOf(page)),
    ]);
    return {
      tables,
      stored,
      lines: lines === LATE ? undefined : lines,
      mails: new Set(session.app.mails),
    };
  }

  function requestOf(call: Call): NonNullable<Effects["requests"]>[number] {
    const { method, url, status, answer, replies } = call;
    const text = isSignIn(call) ? "" : String(answer ?? replies?.[0] ?? "").slice(0, 20_000);
    // A page of HTML or a file says nothing in a line, and a query may hold a token that no one has named.
    const isShown = /^\s*[^\s<]/.test(text) && !text.slice(0, MOST.characters).includes("\ufffd");
    return {
      method,
      path: short(new URL(url).pathname),
      status,
      answer: isShown ? short(withoutTokens(text)) : undefined,
    };
  }

  return async () => {
    const before = await state(true);
    return async ({ step, calls, errors, downloads }) => {
      const after = await state(before.tables !== undefined && calls.length > 0);
      const mails = (session.app.mails ?? []).filter((mail) => !before.mails.has(mail));
      const lists = {
        requests: calls
          .toSorted((first, second) => Number(isRead(first.method)) - Number(isRead(second.method)))
          .slice(0, MOST.items)
          .map(requestOf),
        database: tableChanges(before.tables, after.tables).map((each) => ({ ...each, table: short(each.table) })),
        storage: storageChanges(before.stored, after.stored).map(short),
        mails: mails.map(({ to, subject }) => ({ to: to.slice(0, 3).map(short), subject: short(subject) })),
        downloads: downloads.map(short),
        page: pageChanges(before.lines, after.lines).map(short),
        errors: errors.map(short),
      };
      const filled = Object.entries(lists).filter(([, list]) => list.length > 0);
      return { step, ...Object.fromEntries(filled.map(([name, list]) => [name, list.slice(0, MOST.items)])) };
    };
  };
}

/** The words that a person can read. */
async function linesOf(page: Page): Promise<string[]> {
  const texts = framesOf(page).map((frame) =>
    frame.evaluate(() => window.__whetstone?.look().textOf(document.documentElement) ?? "").catch(() => ""),
  );
  return (await Promise.all(texts)).flatMap((text) => text.split("\n").map(fold).filter(Boolean));
}

const withoutTokens = (json: string): string =>
  json.replace(/("\w{0,40}(?:token|secret|password|key|hash)\w{0,40}"\s*:\s*")[^"]*/gi, "$1…");

/** What came first, as it says more than what went. */
function pageChanges(before: string[] | undefined, after: string[] | undefined): string[] {
  if (!before || !after) return [];
  const parts = diffArrays(before, after, { maxEditLength: 400 });
  const lines = (kind: "added" | "removed"): string[] | undefined =>
    parts?.flatMap((part) => (part[kind] ? part.value : []));
  const gone = (lines("removed") ?? before).slice(0, MOST.items).map((line) => `-${line.trim()}`);
  const come = (lines("added") ?? after).slice(0, MOST.items - Math.min(2, gone.length));
  return [...come.map((line) => `+${line.trim()}`), ...gone];
}
