import type { Experiment } from "../checks/effects.ts";
import { DesignScores, weightedScore } from "../qa/critique.ts";
import type { Finding } from "../qa/finding.ts";
import { DIMENSIONS } from "../qa/rubric.ts";
import type { Counts, CriterionVerdict } from "../qa/verdict.ts";
import { modelsInWords } from "../settings/role-models.ts";
import { isUrl } from "../settings/target.ts";
import type { Criterion } from "../spec/spec.ts";
import { type History, hasNewWaivers } from "../state/history.ts";
import { assumptionsOf, type Ledger, type Round, roundInWorkspace } from "../state/ledger.ts";
import { isWaiting, type RunSummary } from "../state/status.ts";
import { type DetailedHistory, type RoundSnapshot, snapshotInWorkspace, snapshotsOf } from "./detailed-history.ts";
import { overviewOf } from "./overview.ts";
import { phasesOf } from "./phases.ts";
import { flatName } from "./routes.ts";
import { timelineOf } from "./timeline.ts";
import type { FindingView, Picture, RoundView, RunView, Score, ShownStanding } from "./types.ts";

export function viewOf(detailed: DetailedHistory, summary: RunSummary): RunView {
  const { history } = detailed;
  const { ledger, settings } = history;
  const [snapshots, current] = [snapshotsOf(detailed), snapshotInWorkspace(detailed)];
  const rounds = ledger.rounds.map((round) => roundView(history, round, snapshots.get(round.number), current));
  const held = roundInWorkspace(ledger)?.number;
  return {
    overview: overviewOf(history, summary),
    name: ledger.spec?.name,
    mode: settings.mode,
    model: modelsInWords(settings),
    budget: settings.budget,
    deadline: history.deadline,
    lastWorkAt: history.lastWorkAt,
    isWaiting: summary.outcome === "running" && isWaiting(history),
    isTestOnly: history.start.target !== undefined,
    hasCode: !history.start.target || !isUrl(history.start.target),
    hasNewWaivers: hasNewWaivers(history),
    roundInWorkspace: held,
    roundsOfSteps: roundsOfSteps(history),
    cover: coverOf(rounds.slice(0, held)),
    rounds,
    features: gridOf(ledger, snapshots, current),
    findings: [...ledger.findings.values()].map((finding) => findingView(finding, snapshots, current)),
    disputes: ledger.handovers.flatMap(({ round, disputes }) =>
      disputes.map((dispute) => ({
        ...dispute,
        round,
        ruling: ledger.rulings.find((each) => each.round >= round && each.ruling.about === dispute.about)?.ruling,
      })),
    ),
    amendments: ledger.amendments.map((each) =>
      each.type === "check-saved"
        ? { subject: `${each.stored.id} ${each.stored.check.title}`, round: each.round, reason: each.amendment }
        : { subject: `The set-up "${each.name}"`, reason: each.amendment },
    ),
    assumptions: assumptionsOf(ledger),
    comparisons: detailed.comparisons,
    notes: history.notes,
    marks: [...history.marks.values()],
    timeline: timelineOf(detailed.timeline),
    phases: phasesOf(history),
  };
}

function coverOf(rounds: RoundView[]): Picture | undefined {
  const round = rounds.findLast(({ pictures }) => pictures.length > 0);
  return (
    round?.pictures[0] && {
      file: round.pictures[0].file,
      caption: `The app in ${round.weightedScore ? "iteration" : "round"} ${round.number}`,
    }
  );
}

function roundsOfSteps({ stepCosts }: History): RunView["roundsOfSteps"] {
  const rounds = [...stepCosts.byStep].flatMap(([key, { round }]) => {
    const step = /^(.*round-\d+)\/(build|qa)$/.exec(key)?.[1];
    return step ? [[flatName(step), round]] : [];
  });
  return Object.fromEntries(rounds);
}

/** Agrees with the run's own counts: the round in the workspace has those, and a waiver holds in every round. */
function countsOf({ ledger }: History, round: Round, { verdict }: RoundSnapshot, current: RoundSnapshot): Counts {
  if (round.reviewed && !round.stage && round === roundInWorkspace(ledger)) return current.verdict.counts;
  const counts: Counts = { passed: 0, failed: 0, unverified: 0, waived: 0 };
  for (const { criterion, standing } of verdict.criteria)
    counts[ledger.waivers.has(criterion.id) ? "waived" : standing] += 1;
  return counts;
}

function roundView(
  history: History,
  round: Round,
  testing: RoundSnapshot | undefined,
  current: RoundSnapshot,
): RoundView {
  const { number, stage, checkpoint, reviewed, startFailure, handover, direction, critique } = round;
  const photograph =
    testing?.scoring?.picture ??
    [...(testing?.results.values() ?? [])].findLast(({ pictures }) => pictures?.after)?.pictures?.after;
  return {
    number,
    stage: stage?.title,
    isBuilt: checkpoint !== undefined,
    isReviewed: reviewed,
    startFailure,
    counts: testing?.verdict.criteria.length ? countsOf(history, round, testing, current) : undefined,
    handover: handover?.summary,
    review: critique?.opinion?.critique ?? testing?.scoring?.summary,
    scores: scoresOf(history, round, testing),
    pictures: critique?.pictures ?? (photograph ? [{ file: photograph, caption: `round ${number}` }] : []),
    sweep: testing?.sweep ?? [],
    direction,
    weightedScore: critique?.opinion && weightedScore(critique),
    measurements: critique?.measurements ?? [],
  };
}

function scoresOf({ settings: { thresholds }, start }: History, { critique }: Round, testing?: RoundSnapshot): Score[] {
  const opinion = critique?.opinion;
  if (opinion)
    return DesignScores.keyof().options.map((name) => ({ name, ...opinion[name], threshold: thresholds.design }));
  return DIMENSIONS.flatMap((name) => {
    const given = testing?.scoring?.scores[name];
    return given ? { name, ...given, threshold: start.target ? undefined : thresholds[name] } : [];
  });
}

function gridOf(
  { spec, rounds }: Ledger,
  snapshots: Map<number, RoundSnapshot>,
  current: RoundSnapshot,
): RunView["features"] {
  const byId = (testing?: RoundSnapshot): Map<string, CriterionVerdict> =>
    new Map(testing?.verdict.criteria.map((each) => [each.criterion.id, each]));
  const columns = rounds.map(({ number }) => byId(snapshots.get(number)));
  const inWorkspace = byId(current);
  const survivedBy = ({ id }: Criterion): Experiment[] => {
    const own =
      inWorkspace.get(id)?.standing === "passed" ? current.checks.filter((each) => each.criterion === id) : [];
    return [...new Set(own.flatMap((each) => current.results.get(each.id)?.survived ?? []))];
  };
  const contracts = (spec?.contracts ?? []).map(({ title, criteria }) => ({ title: `Contract: ${title}`, criteria }));
  return [...(spec?.features ?? []), ...contracts]
    .filter(({ criteria }) => criteria.length > 0)
    .map(({ title, criteria }) => ({
      title,
      rows: criteria.map((criterion) => ({
        criterion,
        cells: cellsOf(columns.map((column) => column.get(criterion.id))),
        inWorkspace: cellsOf([inWorkspace.get(criterion.id)])[0] ?? "unverified",
        survived: survivedBy(criterion),
      })),
    }));
}

function cellsOf(verdicts: (CriterionVerdict | undefined)[]): (ShownStanding | null)[] {
  let lastDecided: "passed" | "failed" | undefined;
  return verdicts.map((verdict) => {
    if (!verdict) return null;
    const { standing, criterion } = verdict;
    if (standing === "unverified" || standing === "waived") return standing;
    const hadPassed = lastDecided === "passed";
    lastDecided = standing;
    if (standing === "failed") return hadPassed ? "regressed" : "failed";
    return criterion.kind === "judged" ? "judged" : "proved";
  });
}

function findingView(finding: Finding, snapshots: Map<number, RoundSnapshot>, { verdict }: RoundSnapshot): FindingView {
  const isIn = (list: Finding[]): boolean => list.some(({ id }) => id === finding.id);
  const lists = { blocking: verdict.blockers, known: verdict.knownIssues, fixed: verdict.fixed };
  const state = (["blocking", "known", "fixed"] as const).find((name) => isIn(lists[name]));
  return {
    ...finding,
    state: finding.withdrawn && !finding.isSetAside ? "withdrawn" : (state ?? "absent"),
    fixedIn: fixedIn(finding, snapshots),
  };
}

/** The round that last took a finding from open to fixed. */
export function fixedIn({ id }: Finding, snapshots: Map<number, RoundSnapshot>): number | undefined {
  const fixed = [...snapshots].filter(([, { verdict }]) => verdict.fixed.some((each) => each.id === id));
  const rounds = fixed.map(([round]) => round);
  return rounds.findLast((round) => !rounds.includes(round - 1));
}
