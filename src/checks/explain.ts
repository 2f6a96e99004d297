import { nearestTargets, outlineOf } from "../browser/capture/outline.ts";
import { clip, LATE, Mismatch, StepFailure, within } from "../browser/failure.ts";
import type { BrowserSession } from "../browser/session.ts";
import type { CheckResult } from "../domain/checks/check.ts";
import { readOnlyNotice } from "../domain/settings/target.ts";
import { messageOf } from "../domain/util/errors.ts";

export type Problem = NonNullable<CheckResult["problem"]>;

/** Turns whatever a step threw into a cause and a message that a reader can act on. `writesBefore` counts the writes that had been blocked when its action began. */
export async function explain(
  session: BrowserSession,
  error: unknown,
  step: number,
  writesBefore = 0,
): Promise<Problem> {
  let failure = error instanceof StepFailure ? error : fromPlaywright(error);
  if (failure.blame !== "app") await session.assertAlive().catch((fault) => (failure = fault));
  let { blame: cause, message } = failure;

  const page = session.current;
  if (failure.missing && page) {
    const outline = await within(
      10_000,
      outlineOf(page).catch(() => undefined),
    );
    if (outline && outline !== LATE) {
      const nearest = nearestTargets(failure.missing, outline);
      if (nearest.length > 0) message += ` Nearest: ${nearest.join(" ; ")}`;
      if (outline.lines.length === 0) [cause, message] = ["app", `${message} The page is blank.`];
    }
  }
  const write = session.pageLog.blockedSince(writesBefore) ?? session.pageLog.blockedSince(0);
  // A page that lacks an answer may show nothing at all, so this goes by the blame before a blank page was seen.
  if (write && ["target", "expectation"].includes(failure.blame)) {
    [cause, message] = ["blocked", `${readOnlyNotice(write)} Then: ${message}`];
  }
  const breach = session.app.breach?.();
  if (breach) [cause, message] = ["app", `${breach} Then: ${message}`];
  const log = session.pageLog.log();
  return {
    cause,
    step,
    message: clip(message, 2500),
    ...(log.length > 0 && { log }),
    ...(failure instanceof Mismatch && { expected: clip(failure.expected, 1000), actual: clip(failure.actual, 1000) }),
    ...session.pageLog.latest,
  };
}

function fromPlaywright(error: unknown): StepFailure {
  const full = clip(messageOf(error), 20_000);
  const first = (full.split("\n")[0] ?? "").replace(/^\w+\.\w+: (Error: )?/, "");
  if (/crashed|has been closed/.test(first)) return new StepFailure("app", "The page crashed or closed.");
  if (/Unknown key|Malformed value/.test(first)) return new StepFailure("check", first);
  const obstacle = full.match(
    /element is not (enabled|editable|stable)|<.+ intercepts pointer events|outside of the viewport/g,
  );
  if (obstacle) return new StepFailure("expectation", `The target cannot be used: ${clip(obstacle.at(-1) ?? "", 300)}`);
  return new StepFailure("target", timeoutText(full) ?? clip(first, 400));
}

/** For a timeout outside an action, as in a screenshot. Playwright says what it waited for only in its log. */
function timeoutText(message: string): string | undefined {
  const [, call = "", ms] = /^\w+\.(\w+): Timeout ([\d.]+)ms exceeded/.exec(message) ?? [];
  if (!ms) return undefined;
  const log = [...message.matchAll(/^\s*- (.+)$/gm)].map(([, line]) => line);
  const progress = [...new Set([log[0], log.at(-1)])].filter(Boolean).join(", then ");
  const work = call.startsWith("ariaSnapshot") ? "Reading the page" : `\`${call}\``;
  const cause = "A script may be keeping the page busy, or the target may have left it.";
  return `${work} gave up after ${Math.round(Number(ms) / 1000)} s${progress && ` (${clip(progress, 300)})`}. ${cause}`;
}
