import type { OutlineDiff } from "../../browser/capture/outline-diff.ts";
import { clip, LATE, quote, StepFailure, within } from "../../browser/failure.ts";
import { describeGone, noticesSince } from "../../browser/notices.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { CALM } from "../../browser/settle.ts";
import { locate } from "../../browser/targets/locate.ts";
import { isAction, type Step } from "../../domain/checks/steps.ts";
import { explain, type Problem } from "../explain.ts";
import { perform, whyVacuous } from "../perform.ts";
import { query } from "../steps/api-and-sql.ts";
import { film, type Picture, screenshot, spectrogram, wholePage } from "./pictures.ts";

export const VIEWS = ["page", "screenshot", "full-screenshot", "frames", "spectrogram", "logs"] as const;

interface Call {
  setup: readonly Step[];
  steps?: Step[] | undefined;
  sql?: string | undefined;
  find?: string | undefined;
  show?: (typeof VIEWS)[number] | undefined;
  target?: string | undefined;
}

const REPLY_CHARACTERS = 14_000;
const DATA_CHARACTERS = 3000;
const LOOK_MS = 60_000;

/** How much is shown of each of several answers or rows. */
const shareOfData = (count: number): number => Math.max(200, DATA_CHARACTERS / count);

/** Does what one call of the `browser` tool asks, and says what came of it. */
export async function answerCall(
  session: BrowserSession,
  observer: OutlineDiff,
  call: Call,
): Promise<{ text: string; pictures: Buffer[]; isError: boolean; passed: Step[] }> {
  const lines: string[] = [];
  const pictures: Picture[] = [];
  const passed: Step[] = [];
  const beganAt = Date.now();
  let problem: Problem | undefined;
  try {
    const work = (): Promise<Problem | undefined> => performCall(session, call, lines, passed);
    const [outcome, strip] =
      call.show === "frames" ? await film(await session.page(), work, session.mask) : [await work()];
    problem = outcome;
    if (strip) pictures.push(strip);
    if (call.sql) lines.push(describeRows(await query(session, call.sql)));
    if (problem?.cause !== "app" && wantsPage(call)) {
      const seen = await within(LOOK_MS, look(session, observer, call, beganAt));
      if (seen === LATE) throw new StepFailure("app", "The page hangs, or is too large to read.");
      if (typeof seen === "string") lines.push(seen);
      else pictures.push(seen);
      const gone = describeGone(await noticesSince(session, beganAt));
      if (gone && !problem?.message.includes(gone)) lines.push(gone);
    }
  } catch (error) {
    problem = await explain(session, error, 0);
    lines.push(problem.message);
  }
  if (problem?.cause === "app") {
    if (session.current) lines.push("The tab was closed. The next step opens a new one.");
    await session.abandonTab();
  }
  if (call.show === "logs" || problem?.cause === "app") {
    lines.push(`The app's log ends:\n${session.app.logs().slice(call.show === "logs" ? -4000 : -1000) || "(empty)"}`);
  }
  const news = session.pageLog.news().map((line) => `! ${line}`);
  const text = [...lines, ...news, ...pictures.map(({ caption }) => caption)].join("\n");
  return {
    text: clip(text, REPLY_CHARACTERS),
    pictures: pictures.map(({ jpeg }) => jpeg),
    isError: Boolean(problem),
    passed,
  };
}

async function performCall(
  session: BrowserSession,
  { setup, steps = [] }: Call,
  lines: string[],
  passed: Step[],
): Promise<Problem | undefined> {
  const setupProblem = await perform(session, setup);
  if (setupProblem) {
    lines.push(`Step ${setupProblem.step} of the set-up failed: ${setupProblem.message}`);
    return setupProblem;
  }
  const answerLength = shareOfData(steps.filter((step) => isAction(step) && step.do === "api").length);
  const problem = await perform(session, steps, {
    tests: ({ isProving }) => isProving,
    async onTested(group, proves) {
      if (!proves) lines.push(`Step ${group.number} proves nothing. ${whyVacuous(group)}`);
    },
    onStep(step, number) {
      // As it was written, before its values were filled in.
      passed.push(...steps.slice(number - 1, number));
      if (!isAction(step)) return;
      if (step.do === "capture") lines.push(`${step.as} = ${quote(session.values.fill(`\${${step.as}}`))}`);
      if (step.do !== "api" || !session.answer) return;
      lines.push(`Step ${number} answered ${session.answer.status} ${clip(session.answer.body, answerLength)}`);
    },
  });
  if (problem) lines.unshift(`Step ${problem.step} of ${steps.length} failed: ${problem.message}`);
  else if (steps.length > 0)
    lines.unshift(steps.length === 1 ? "The step passed." : `All ${steps.length} steps passed.`);
  return problem;
}

/** A call that only speaks to the back end opens no page. */
function wantsPage({ setup, steps = [], sql, find, show, target }: Call): boolean {
  if (find || target || (show && show !== "logs")) return true;
  const isBackend = (step: Step): boolean =>
    isAction(step)
      ? step.do === "api" || (step.do === "capture" && !step.target)
      : ["status", "json", "sql"].includes(step.expect);
  return ![...setup, ...steps].every(isBackend) || (steps.length === 0 && !sql && !show);
}

async function look(
  session: BrowserSession,
  observer: OutlineDiff,
  call: Call,
  beganAt: number,
): Promise<string | Picture> {
  const { show, find, target } = call;
  const page = await session.page();
  if (show === "spectrogram") return spectrogram(session, beganAt);
  await session.settle(CALM.look);
  if (show === "screenshot") return screenshot(target ? await locate(page, target) : page, session.mask);
  if (show === "full-screenshot") return wholePage(page, session.mask);
  if (find) return observer.find(page, find);
  return target
    ? observer.part(page, target)
    : observer.changes(page, { whole: show === "page" || !call.steps?.length });
}

function describeRows(rows: Record<string, unknown>[]): string {
  const cell = (_: string, value: unknown): unknown => (typeof value === "bigint" ? String(value) : value);
  const length = shareOfData(Math.min(rows.length, 50));
  const shown = rows.slice(0, 50).map((row) => clip(JSON.stringify(row, cell), length));
  return clip([`The query gave ${rows.length} rows.`, ...shown].join("\n"), DATA_CHARACTERS + 100);
}
