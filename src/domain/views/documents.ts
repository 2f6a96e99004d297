import type { Check, CheckResult } from "../checks/check.ts";
import { lineOf } from "../checks/step-lines.ts";
import type { Step } from "../checks/steps.ts";
import { criteriaBrokenBy, type Finding } from "../qa/finding.ts";
import { DIMENSIONS, type Thresholds } from "../qa/rubric.ts";
import { startProblem } from "../qa/start-failure.ts";
import type { Verdict } from "../qa/verdict.ts";
import { PROMISE_LABELS } from "../spec/promises.ts";
import type { Contract, Criterion, Spec } from "../spec/spec.ts";
import type { EventOf } from "../state/events.ts";
import { evidenceOn, type Ledger, type Round } from "../state/ledger.ts";

export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");
export const bullets = (items: string[]): string =>
  items.map((item) => `- ${item.replaceAll("\n", "\n  ")}`).join("\n");

/** A heading and its text, or nothing when there is no text. */
export const section = (title: string, body: string | undefined): string => (body ? `## ${title}\n${body}` : "");

/** With the brief's own words, so that whoever builds or tests it loses nothing to the planner's. */
type Shown = Omit<Criterion, "source"> & { source: Criterion["source"] | undefined };

/** Where the owner wrote every criterion, its source tells nothing. */
export const criterionLineIn = ({ awaitsMarks }: Ledger, criterion: Criterion): string =>
  criterionLine(awaitsMarks ? { ...criterion, source: undefined } : criterion);

export function criterionLine(criterion: Shown): string {
  return [headline(criterion), ...(criterion.quotes ?? []).map((quote) => `The brief says: ${quote}`)].join("\n");
}

function headline({ id, text, kind, keepsData, promises = [], source }: Shown): string {
  const marks = [
    kind !== "checked" && source !== "earlier" && kind,
    keepsData && "keeps data",
    ...promises.map((promised) => PROMISE_LABELS[promised]),
    source === "brief" && "from the brief",
  ];
  const shown = marks.filter(Boolean).join(", ");
  return `${id} ${text}${shown && ` [${shown}]`}`;
}

export function specMarkdown(spec: Spec): string {
  const features = spec.features.map(
    ({ title, description, criteria }, index) =>
      `### F${index + 1} ${title}\n${description}\n\n${bullets(criteria.map(headline))}`,
  );
  return paragraphs(
    `# ${spec.name}\n${spec.overview}`.trim(),
    section("Audience", spec.audience),
    section("Scope", spec.keepSmall ? "The owner wants it kept small, with nothing beyond this spec." : ""),
    section("Features", paragraphs(...features)),
    ...(spec.contracts ?? []).map(contractMarkdown),
    section("Data model", spec.dataModel),
    section("Design language", spec.design),
    section("AI features", spec.ai),
    section("Assumptions", bullets(spec.assumptions)),
  );
}

export function contractMarkdown({ title, approach, agreed, criteria }: Contract): string {
  const note = !agreed && "The talks ended without agreement, so the stricter version stands.";
  return section(`Contract: ${title}`, paragraphs(approach, note, bullets(criteria.map(criterionLine))));
}

export function handoverMarkdown({ round, summary, assumptions, disputes }: EventOf<"handed-over">): string {
  return paragraphs(
    `# Handover, round ${round}\n${summary}`,
    section("Assumptions", bullets(assumptions)),
    section("Disputes", bullets(disputes.map(({ about, reason }) => `${about}: ${reason}`))),
  );
}

export function stepsText({ use, steps }: Omit<Check, "title">, spell: (step: Step) => string = lineOf): string {
  const lines = steps.map((step, index) => `${index + 1}. ${spell(step)}`);
  return [...(use ? [`(after the set-up "${use}")`] : []), ...lines].join("\n");
}

export function resultText({ status, problem }: CheckResult): string {
  if (!problem) return status;
  const where = problem.step > 0 ? `step ${problem.step}` : "its set-up";
  return [`${status} at ${where}: ${problem.message}`, ...(problem.log ?? [])].join("\n");
}

export function findingText(finding: Finding): string {
  const { id, title, harm, observed, cause, file, line } = finding;
  const marks = [...criteriaBrokenBy(finding).map((criterion) => `breaks ${criterion}`), harm]
    .filter(Boolean)
    .join(", ");
  const place = file ? ` (${file}${line ? `:${line}` : ""})` : "";
  return `${id} ${title}${marks && ` [${marks}]`}\nSeen: ${observed}\nCause${place}: ${cause}`;
}

/** A stored check with its steps, and how it fared on a round. */
export function checkText(ledger: Ledger, id: string | undefined, round: Round): string {
  const stored = ledger.checks.get(id ?? "");
  if (!stored) return "";
  const result = evidenceOn(ledger, round.checkpoint).results.get(stored.id);
  return `Check ${stored.id}, "${stored.check.title}":\n${stepsText(stored.check)}${result ? `\nResult: ${resultText(result)}` : ""}`;
}

export function setupsText({ setups }: Ledger): string {
  return bullets(Object.entries(setups).map(([name, steps]) => `${name}: ${steps.map(lineOf).join(" ; ")}`));
}

/** What the generator needs in order to repair a round. */
export function reviewMarkdown(ledger: Ledger, round: Round, verdict: Verdict, thresholds: Thresholds): string {
  const title = `# Review of round ${round.number}`;
  if (round.startFailure)
    return `${title}\nA clean copy ${startProblem(round.startFailure)}, so nothing was tested.\n\n${round.startFailure}`;

  const { results, scoring, tests } = evidenceOn(ledger, round.checkpoint);
  const withCheck = (finding: Finding): string =>
    `${findingText(finding)}\n${checkText(ledger, finding.check, round)}`.trim();
  const failingChecks = (criterion: Criterion): string[] =>
    [...ledger.checks.values()]
      .filter((stored) => stored.criterion === criterion.id && results.get(stored.id)?.status === "failed")
      .map(({ id }) => checkText(ledger, id, round));
  const otherFailures = verdict.criteria
    .filter(
      ({ standing, criterion }) =>
        standing === "failed" && !verdict.blockers.some((each) => criteriaBrokenBy(each).includes(criterion.id)),
    )
    .map(({ criterion, why }) => `${criterionLine(criterion)}\n${failingChecks(criterion).join("\n") || why}`);
  const notVerified = verdict.criteria
    .filter(({ standing, doubts }) => standing === "unverified" && !doubts)
    .map(({ criterion, why }) =>
      [`${criterion.id} ${criterion.text} (${why})`, ...failingChecks(criterion)].join("\n"),
    );
  const isShallow = scoring !== undefined && scoring.scores.depth.score < thresholds.depth;
  const scores = DIMENSIONS.flatMap((name) => {
    const given = scoring?.scores[name];
    return given ? [`${name} ${given.score} (needs ${thresholds[name]}): ${given.reason}`] : [];
  });
  const rulings = ledger.rulings
    .filter((each) => each.round === round.number)
    .map(({ ruling }) => `${ruling.about} was ${ruling.decision}: ${ruling.reason}`);
  const { passed, failed, unverified } = verdict.counts;
  return paragraphs(
    `${title}\nCriteria: ${passed} passed, ${failed} failed, ${unverified} not yet verified.`,
    scoring?.summary,
    section("Findings that block", paragraphs(...verdict.blockers.map(withCheck))),
    section("Other failing criteria", paragraphs(...otherFailures)),
    section(
      "The repository's own tests that must pass, and do not",
      verdict.brokenTests.length > 0 ? paragraphs(bullets(verdict.brokenTests.slice(0, 50)), tests?.log) : "",
    ),
    section("Crashes", bullets(verdict.crashes.map(({ target, detail }) => `${target}: ${detail}`))),
    section("Not verified", bullets(notVerified)),
    section(
      "In doubt",
      bullets(verdict.criteria.flatMap(({ criterion, doubts, why }) => (doubts ? `${criterion.id} is ${why}` : []))),
    ),
    section(
      "Errors of the sweep that nobody decided",
      bullets(verdict.undecidedErrors.map(({ target, detail }) => `${target}: ${detail}`)),
    ),
    section("Scores", bullets(scores)),
    section("What a demanding user missed most", isShallow ? bullets(scoring.missed ?? []) : ""),
    section("Rulings on your disputes", bullets(rulings)),
    section("Known issues, which do not block", paragraphs(...verdict.knownIssues.map(withCheck))),
    section("Set-ups that checks use", setupsText(ledger)),
  );
}
