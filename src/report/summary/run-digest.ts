import { basename } from "node:path";
import { criteriaBrokenBy } from "../../domain/qa/finding.ts";
import { DIMENSIONS } from "../../domain/qa/rubric.ts";
import type { Verdict } from "../../domain/qa/verdict.ts";
import { isUrl } from "../../domain/settings/target.ts";
import type { History } from "../../domain/state/history.ts";
import { leftAloneIn } from "../../domain/state/ledger.ts";
import { type RunSummary, verdictInWorkspace } from "../../domain/state/status.ts";
import { counted, duration } from "../../domain/util/text.ts";
import { findingText, paragraphs } from "../../domain/views/documents.ts";
import { phasesOf } from "../../domain/views/phases.ts";
import type { RunState } from "../../run/store/state.ts";
import { leftAloneCases, nameOf } from "./check-and-sweep.ts";
import type { Case, Digest } from "./digest.ts";

const RESULTS = { passed: "passed", failed: "failed", unverified: "open", waived: "skipped" } as const;

export function runDigest({ history, summary, overview }: RunState): Digest {
  const { start, ledger } = history;
  const verdict = verdictInWorkspace(history);
  const cases = [...criterionCases(history, verdict), ...otherFailures(history, verdict)];
  // A terminal has room only for a finding's title. A reviewer needs what was seen, and where.
  const causes = new Map(cases.filter(({ result }) => result === "failed").map(({ name, detail }) => [name, detail]));
  const counts = Object.entries(summary.criteria).map(([standing, count]) => `${count} ${standing}`);
  return {
    title: start.target && isUrl(start.target) ? nameOf(start.target) : (ledger.spec?.name ?? basename(start.dir)),
    outcome: summary.outcome,
    reason: summary.reason,
    facts: [
      verdict.criteria.length > 0 && `Criteria: ${counts.join(", ")}`,
      `Spent ${overview.spent} in ${duration(overview.activeMs)}, ${counted(summary.rounds, "round")}`,
      overview.fallbackModels.length > 0 && `Fell back to ${overview.fallbackModels.join(", ")} for part of the run`,
      overview.isDemo && "The model was scripted, and its spend is pretend",
      `Run ${summary.run}`,
    ].filter((fact) => fact !== false),
    // The table of phases takes the place of the spend by role.
    sections: overview.sections
      .filter(({ title }) => title !== "Spend")
      .map(({ title, items }) => ({
        title,
        items: items.map((item) => ({ ...item, detail: causes.get(item.text) ?? item.detail })),
      })),
    cases: [...cases, ...outcomeCase(summary, cases), ...leftAloneCases(leftAloneIn(ledger))],
    startedAt: start.at,
    activeMs: overview.activeMs,
    phases: phasesOf(history),
  };
}

function criterionCases({ ledger: { spec } }: History, { criteria, blockers }: Verdict): Case[] {
  const groups = [...(spec?.features ?? []), ...(spec?.contracts ?? [])];
  const groupOf = new Map(groups.flatMap(({ title, criteria }) => criteria.map(({ id }) => [id, title])));
  return criteria.map(({ criterion: { id, text, kind }, standing, why }) => {
    const findings = blockers.filter((finding) => standing === "failed" && criteriaBrokenBy(finding).includes(id));
    return {
      group: groupOf.get(id) ?? "Criteria",
      name: `${id} ${text}${kind === "judged" ? " (a model's opinion)" : ""}`,
      result: RESULTS[standing],
      label: standing,
      detail: paragraphs(...findings.map(findingText)) || why,
      file: findings[0]?.file,
    };
  });
}

/** What fails a run though it breaks no criterion. */
function otherFailures({ settings }: History, verdict: Verdict): Case[] {
  const failed = (group: string, name: string, detail?: string): Case => ({ group, name, result: "failed", detail });
  const lowScores = DIMENSIONS.flatMap((name) => {
    const [given, needed] = [verdict.scores?.[name], settings.thresholds[name]];
    if (!given || verdict.shortfall === 0 || given.score >= needed) return [];
    return failed(
      "Scores",
      `${name} (a model's opinion)`,
      `It scored ${given.score} and needs ${needed}.\n${given.reason}`,
    );
  });
  return [
    ...verdict.blockers
      .filter(({ criterion }) => !criterion)
      .map((finding) => failed("Findings", finding.title, findingText(finding))),
    ...verdict.brokenTests.map((name) => failed("The repository's tests", name, "It passed before the change.")),
    ...verdict.crashes.map(({ target, detail }) => failed("Crashes", target, detail)),
    ...lowScores,
  ];
}

/** A CI system sees only cases, so it must not see all green where the run did not pass, nor nothing at all. */
function outcomeCase({ outcome, reason }: RunSummary, cases: Case[]): Case[] {
  const isRed = cases.some(({ result }) => result === "failed" || result === "open");
  if (outcome === "passed" ? cases.length > 0 : outcome === "failed" && isRed) return [];
  const result = ({ passed: "passed", built: "skipped", failed: "failed", paused: "open", running: "open" } as const)[
    outcome
  ];
  return [{ group: "Run", name: "The run passes", result, label: outcome, detail: reason }];
}
