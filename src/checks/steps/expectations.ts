// biome-ignore-all lint/performance/useDomNodeTextContent: text means what a user sees

import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fold, LATE, Mismatch, quote, StepFailure, within } from "../../browser/failure.ts";
import { valuesOf } from "../../browser/injected/widgets.ts";
import { describeGone, noticesSince } from "../../browser/notices.ts";
import { patiently } from "../../browser/patience.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { CALM } from "../../browser/settle.ts";
import { evaluateOn } from "../../browser/targets/evaluate.ts";
import { countHidden } from "../../browser/targets/locate.ts";
import { fitsWildcard } from "../../browser/wildcard.ts";
import { isAboutAnswer } from "../../domain/checks/action-groups.ts";
import { matchingMails } from "../../domain/checks/mail.ts";
import type { Expectation } from "../../domain/checks/steps.ts";
import { counted } from "../../domain/util/text.ts";
import { query } from "./api-and-sql.ts";
import { describeMatcher, jsonFits, type Matcher, numberFits, textFits } from "./compare.ts";
import { excerpt } from "./excerpt.ts";
import { describeMails, mailsOf } from "./mail.ts";
import type { Observation } from "./observation.ts";
import { elementOf, lastAnswer, read } from "./readings.ts";
import { silence, sound } from "./sound.ts";
import { tempo } from "./tempo.ts";
import { inViewport } from "./viewport.ts";
import { changed, moved, pixel, type VisualSnapshot } from "./visual.ts";

type Judge<Step> = (session: BrowserSession, step: Step, before?: VisualSnapshot) => Promise<Observation>;
type Judges = { [Name in Expectation["expect"]]: Judge<Extract<Expectation, { expect: Name }>> };

const finding = (holds: boolean, subject: string, wanted: Matcher, seen: unknown): Observation => ({
  holds,
  wanted: `${subject} ${describeMatcher(wanted)}`.trim(),
  seen: quote(seen),
});

const textFinding = (subject: string, wanted: Matcher, seen: string): Observation =>
  finding(textFits(seen, wanted), subject, wanted, seen);

const stateFinding = (
  state: string,
  step: { target: string; equals?: boolean | undefined },
  is: boolean,
): Observation => ({
  holds: is === (step.equals ?? true),
  wanted: `${step.target} ${step.equals === false ? "not " : ""}${state}`,
  seen: `it ${is ? "" : "not "}${state}`,
});

async function presence(
  session: BrowserSession,
  step: Extract<Expectation, { expect: "present" | "absent" }>,
): Promise<Observation> {
  const count = await read.count(session, step);
  const holds = count > 0 === (step.expect === "present");
  const hidden = holds || count > 0 ? 0 : await countHidden(await session.page(), step.target);
  const seen = `${count} visible${hidden > 0 ? `, and ${hidden} hidden, transparent or clipped away` : ""}`;
  return { holds, wanted: `${step.target} ${step.expect}`, seen };
}

const judges: Judges = {
  async text(session, step) {
    const shown = await read.text(session, step);
    const { equals } = step;
    // A style sheet may show in capitals what the page's outline gives as it was written.
    const differsInCase =
      equals !== undefined && fold(equals) !== shown && fold(equals).toLowerCase() === shown.toLowerCase();
    const written = differsInCase ? await (await elementOf(session, step)).textContent() : undefined;
    const isAsWritten = written?.replace(/\s/g, "").includes(equals?.replace(/\s/g, "") ?? "");
    const holds = textFits(isAsWritten && equals ? equals : shown, step);
    return finding(holds, `the text of ${step.target}:`, step, excerpt(shown, step));
  },
  async value(session, step) {
    const values = await evaluateOn(await elementOf(session, step), valuesOf);
    const holds = values.some((value) => textFits(value, step));
    return finding(holds, `the value of ${step.target}:`, step, excerpt(values[0] ?? "", step));
  },
  async count(session, step) {
    const count = await read.count(session, step);
    return finding(numberFits(count, step), `the count of ${step.target}:`, step, count);
  },
  present: presence,
  absent: presence,
  "in-viewport": inViewport,
  enabled: async (session, step) => stateFinding("enabled", step, await (await elementOf(session, step)).isEnabled()),
  async checked(session, step) {
    return stateFinding("checked", step, await (await elementOf(session, step, true)).isChecked());
  },
  async focused(session, step) {
    const element = await elementOf(session, step);
    return stateFinding("focused", step, await element.evaluate((node) => node.matches(":focus-within")));
  },
  async attribute(session, step) {
    const value = await read.attribute(session, step);
    const holds = value !== null && textFits(value, step);
    return finding(holds, `attribute ${step.name} of ${step.target}:`, step, value ?? undefined);
  },
  style: async (session, step) => textFinding(`${step.name} of ${step.target}:`, step, await read.style(session, step)),
  async box(session, step) {
    const size = await read.box(session, step);
    return finding(numberFits(size, step, 2), `${step.of} of ${step.target}:`, step, size);
  },
  url: async (session, step) => textFinding("the URL", step, await read.url(session)),
  async status(session, step) {
    const { status, body } = lastAnswer(session);
    return { ...finding(numberFits(status, step), "status", step, status), seen: `${status} ${quote(body)}` };
  },
  async json(session, step) {
    const value = await read.json(session, step);
    const found = finding(jsonFits(value, step), `JSON${step.at ? ` at ${step.at}` : ""}:`, step, value);
    return value === undefined ? { ...found, seen: `nothing there in ${quote(await read.json(session, {}))}` } : found;
  },
  async sql(session, step) {
    const rows = await query(session, step.query);
    return finding(jsonFits(rows, step), "the rows", step, rows);
  },
  async download(session, step) {
    const subject = `a download${step.name ? ` named ${step.name}` : ""}`;
    const download = session.pageLog.downloads.at(-1);
    const path =
      download &&
      (await within(
        session.patienceMs,
        download.path().catch(() => undefined),
      ));
    if (!download || !path || path === LATE) return finding(false, subject, step, undefined);
    const [name, contents] = [
      download.suggestedFilename(),
      describeFile(await buffer(createReadStream(path, { end: 10_000_000 }))),
    ];
    const holds = fitsWildcard(name, step.name || "*") && textFits(contents, step);
    return { ...finding(holds, subject, step, name), seen: `${quote(name)} holding ${quote(contents)}` };
  },
  async mail(session, step) {
    const mails = matchingMails(mailsOf(session), step);
    const mail = mails.at(-1);
    const { count = mails.length } = step;
    const subject = `${step.count ? `exactly ${counted(count, "mail")}` : "a mail"}${step.to ? ` to ${step.to}` : ""}${step.subject ? ` about ${quote(step.subject)}` : ""}`;
    return {
      ...finding(mail !== undefined && mails.length === count && textFits(mail.text, step), subject, step, undefined),
      seen: describeMails(mailsOf(session)),
    };
  },
  clipboard: async (session, step) => textFinding("the clipboard", step, await read.clipboard(session)),
  async dialog(session, step) {
    await session.page();
    const { dialogs } = session.pageLog;
    return finding(
      dialogs.some((message) => textFits(message, step)),
      "a dialog",
      step,
      dialogs.at(-1),
    );
  },
  async "no-errors"(session) {
    await session.page();
    const errors = [...session.pageLog.errors];
    return finding(errors.length === 0, "no errors", {}, errors.slice(0, 3).join("; "));
  },
  pixel,
  changed,
  unchanged: changed,
  moved,
  sound,
  tempo,
  silence,
};

/** A PNG reads as its size, which is all that a comparison of text could use. */
function describeFile(bytes: Buffer): string {
  const isPng = bytes.length > 24 && bytes.toString("latin1", 1, 4) === "PNG";
  return isPng ? `PNG ${bytes.readUInt32BE(16)}x${bytes.readUInt32BE(20)}` : new TextDecoder().decode(bytes);
}

/** Looks once. */
export async function judge(session: BrowserSession, step: Expectation, before?: VisualSnapshot): Promise<Observation> {
  const found = await (judges[step.expect] as Judge<Expectation>)(session, step, before);
  return step.not ? { ...found, holds: !found.holds, wanted: `the opposite of ${found.wanted}` } : found;
}

/** True also of a page that has not loaded, or has yet to react. */
function isNegative(step: Expectation): boolean {
  if (isAboutAnswer(step) || step.expect === "sql") return false;
  if (step.expect === "count") return Boolean(step.not) || numberFits(0, step);
  return Boolean(step.not) !== ["absent", "unchanged", "no-errors", "silence"].includes(step.expect);
}

/** The expectations that only the pages' own doings can make true. */
const OF_PAGE = "text value count present absent enabled checked focused attribute style box url dialog".split(" ");

const WATCH_PAUSE_MS = 20;

/** Waits until the expectation holds, and watches it for as long as it must last. Throws what was there instead. */
export async function verify(session: BrowserSession, step: Expectation, before?: VisualSnapshot): Promise<void> {
  await awaitHolding(session, step, before);
  if (!step.for) return;
  for (const began = Date.now(); Date.now() - began < step.for; ) {
    await sleep(WATCH_PAUSE_MS);
    session.assertOpen();
    const { holds, wanted, seen } = await judge(session, step, before);
    if (!holds) throw new Mismatch(`${wanted} for ${step.for} ms`, `${seen} after ${Date.now() - began} ms`);
  }
  if (isNegative(step)) await assertShowsSomething(session);
}

async function awaitHolding(session: BrowserSession, step: Expectation, before?: VisualSnapshot): Promise<void> {
  const needsLivePage = isNegative(step);
  if (needsLivePage) {
    await session.page();
    // What must last is watched from the start, or a wait would hide a brief lapse.
    if (!step.for) await session.settle(CALM.proof);
  }
  async function attempt(): Promise<void> {
    const { holds, wanted, seen } = await judge(session, step, before);
    const missing = step.expect === "present" && !step.not ? step.target : undefined;
    if (!holds) throw new Mismatch(wanted, seen, missing);
    if (needsLivePage) await assertShowsSomething(session);
  }
  // Waiting changes neither an answer nor an error that was logged.
  if (isAboutAnswer(step) || step.expect === "no-errors") return attempt();
  await patiently(session, attempt, { readsPage: OF_PAGE.includes(step.expect) }).catch(async (error) => {
    const gone = error instanceof Mismatch && describeGone(await noticesSince(session, session.action.beganAt));
    if (gone) error.message += ` ${gone}`;
    throw error;
  });
}

async function assertShowsSomething(session: BrowserSession): Promise<void> {
  const fault = await (await session.page()).evaluate(() => {
    const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    if (location.protocol === "chrome-error:" || document.readyState === "loading") return "did not load";
    if (load && load.responseStatus >= 500) return `answered ${load.responseStatus}`;
    if (document.querySelector("vite-error-overlay")) return "shows a build error";
    const isDrawn = (node: Element): boolean =>
      node.shadowRoot !== null ||
      (node.matches("img, svg, canvas, video, iframe, input, button, select, textarea") && node.checkVisibility());
    return document.body?.innerText.trim() || [...document.querySelectorAll("*")].some(isDrawn) ? "" : "is blank";
  });
  if (fault) throw new StepFailure("expectation", `The page ${fault}, so what it lacks proves nothing.`);
}
