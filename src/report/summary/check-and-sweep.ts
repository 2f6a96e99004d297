import { basename, join } from "node:path";
import type { Check, CheckResult } from "../../domain/checks/check.ts";
import type { ComparedSweep } from "../../domain/ports/test-results.ts";
import type { SweepFinding } from "../../domain/qa/sweep-finding.ts";
import { caveatFor, isUrl, LEFT_ALONE, type Target } from "../../domain/settings/target.ts";
import { counted, duration } from "../../domain/util/text.ts";
import { paragraphs, resultText, stepsText } from "../../domain/views/documents.ts";
import type { Item } from "../../domain/views/overview.ts";
import type { Case, Digest } from "./digest.ts";

/** One use of `check` or `sweep`. */
export interface Visit {
  target: Target;
  startedAt: number;
  activeMs: number;
}

export interface Replayed {
  file: string;
  check: Check;
  result: CheckResult;
}

const MOST_CHECKS_PICTURED = 25;

/** A report is published, so it leaves out the folders above an app and a URL's query, which may hold a token. */
export function nameOf(target: Target): string {
  if (!isUrl(target)) return basename(target.location);
  const { host, pathname } = new URL(target.location);
  return host + pathname.replace(/\/$/, "");
}

export function checksDigest(visit: Visit, replays: Replayed[], picturesDir = ""): Digest {
  const passed = replays.filter(({ result }) => result.status === "passed");
  const others = replays.filter((replay) => !passed.includes(replay));
  const detailOf = ({ file, check, result }: Replayed): string =>
    paragraphs(resultText(result), `${file}\n${stepsText(check, JSON.stringify)}`);
  return {
    ...framed(visit, "Checks of", `${passed.length} of ${counted(replays.length, "check")} passed.`, {
      "Not passed": others.map((each) => ({ tone: "bad", text: each.check.title, detail: detailOf(each) })),
      Passed: passed.map(({ check }) => ({ tone: "good", text: check.title })),
    }),
    outcome: others.length === 0 ? "passed" : "failed",
    cases: replays.map((replay) => {
      const { file, check, result } = replay;
      const named = { group: file, name: check.title, file, label: result.status };
      if (result.status === "passed") return { ...named, result: "passed" };
      return { ...named, result: result.status === "failed" ? "failed" : "open", detail: detailOf(replay) };
    }),
    pictures: others
      .slice(0, MOST_CHECKS_PICTURED)
      .flatMap(({ check, result }) =>
        Object.entries(result.pictures ?? {}).flatMap(([moment, name]) =>
          name ? { caption: `${check.title}: ${moment}`, path: join(picturesDir, name) } : [],
        ),
      ),
  };
}

export function sweepDigest(visit: Visit, result: ComparedSweep): Digest {
  const { findings, unverified, leftAlone, controls, pages, complete, known, notSeen = [] } = result;
  const errors = findings.filter(({ severity }) => severity === "error");
  const warnings = findings.filter(({ severity }) => severity === "warning");
  const tried = `${counted(controls, "control")} on ${counted(pages, "page")}`;
  const fresh = known ? "new " : "";
  const reason = [
    `${counted(errors.length, `${fresh}error`)} and ${counted(warnings.length, `${fresh}warning`)} from ${tried}.`,
    known && `The baseline holds ${counted(known.length, "known finding")}.`,
    notSeen.length > 0 && `It also holds ${notSeen.length} that did not show.`,
    !complete && "Not everything was tried.",
  ]
    .filter(Boolean)
    .join(" ");
  const items = (tone: Item["tone"], found: SweepFinding[]): Item[] =>
    found.map(({ kind, target, detail }) => ({ tone, text: `${kind}: ${target}`, detail }));
  const cases = (result: Case["result"], found: SweepFinding[]): Case[] =>
    found.map(({ kind, severity, target, detail }) => ({ group: kind, name: target, result, label: severity, detail }));
  const isClean = errors.length === 0;
  return {
    ...framed(visit, "Sweep of", reason, {
      Errors: items("bad", errors),
      "Not verified": unverified.map((text) => ({ tone: "open", text })),
      [LEFT_ALONE]: leftAlone.map((text) => ({ tone: "open", text })),
      Warnings: items("warning", warnings),
      "In the baseline": items("warning", known ?? []),
      "In the baseline, and not seen": items("good", notSeen),
    }),
    outcome: isClean ? "passed" : "failed",
    // Only an error fails a sweep, so the rest are skipped: neither a pass nor red where the exit code is 0.
    cases: [
      ...(isClean
        ? [{ group: "sweep", name: `No ${fresh}error is found`, result: "passed", detail: reason } as const]
        : []),
      ...cases("failed", errors),
      ...cases("skipped", warnings),
      ...cases("skipped", known ?? []).map((each) => ({ ...each, label: "in the baseline" })),
      ...unverified.map((name): Case => ({ group: "unverified", name, result: "skipped", label: "unverified" })),
      ...leftAloneCases(leftAlone),
    ],
  };
}

export const leftAloneCases = (sentences: string[]): Case[] =>
  sentences.map((name) => ({ group: "left alone", name, result: "skipped", label: LEFT_ALONE }));

/** Takes the place of an older report, which a CI system would otherwise publish as this one. */
export function faultDigest(visit: Visit, message: string): Digest {
  const [text = "", ...log] = message.split("\n");
  return {
    ...framed(visit, "Test of", "It did not finish.", { Cause: [{ tone: "bad", text, detail: log.join("\n") }] }),
    outcome: "failed",
    cases: [{ group: "Run", name: "The app can be tested", result: "open", label: "unverified", detail: message }],
  };
}

function framed(
  { target, ...times }: Visit,
  what: string,
  reason: string,
  sections: Record<string, Item[]>,
): Omit<Digest, "outcome" | "cases"> {
  return {
    ...times,
    title: `${what} ${nameOf(target)}`,
    reason: [reason, caveatFor(target)].filter(Boolean).join(" "),
    facts: [`Took ${duration(times.activeMs)}, with no model`],
    sections: Object.entries(sections).flatMap(([title, items]) => (items.length > 0 ? { title, items } : [])),
  };
}
