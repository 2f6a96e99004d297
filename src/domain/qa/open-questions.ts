import type { CheckResult } from "../checks/check.ts";
import type { StoredCheck } from "../checks/proof.ts";
import type { Criterion } from "../spec/spec.ts";
import { evidenceOn, type Ledger, type Round } from "../state/ledger.ts";
import { MOST_SEND_BACKS, sendBacksOf } from "./doubts.ts";
import type { Finding } from "./finding.ts";
import { hasPassingProof } from "./proof-reading.ts";
import { showsBug, type Verdict } from "./verdict.ts";

/** Something that replay alone cannot settle. `subject` is the criterion it bears on, or else the finding. */
export type Question = { subject: string } & (
  | { ask: "prove"; criterion: Criterion; sentBack?: string | undefined }
  | { ask: "retarget"; stored: StoredCheck; result: CheckResult; finding?: Finding }
  | { ask: "revisit"; finding: Finding }
);

/** A second conversation costs more than a few more criteria in the first. */
const MOST_ALONE = 30;
const BATCH_SIZE = 15;

/** What the evaluator still has to do on this round's checkpoint. */
export function openQuestions(ledger: Ledger, round: Round, verdict: Verdict): Question[] {
  const { results, declined } = evidenceOn(ledger, round.checkpoint);
  const open = [...verdict.blockers, ...verdict.knownIssues];
  const seenHere = ({ id, checkpoint }: Finding): boolean =>
    checkpoint === round.checkpoint ||
    ledger.revisits.some((visit) => visit.finding === id && visit.checkpoint === round.checkpoint);
  const counts = (criterion: string | undefined): boolean =>
    !criterion || verdict.criteria.some((each) => each.criterion.id === criterion && each.standing !== "waived");

  // These stay unverified, and asking again would change nothing.
  const blocked = new Set<string | undefined>(declined.keys());
  const doubtful = [...ledger.checks.values()].flatMap((stored): Question[] => {
    const result = results.get(stored.id);
    const finding = open.find(({ check }) => check === stored.id);
    if (result?.problem?.cause === "blocked") blocked.add(stored.criterion);
    const isSettled =
      result?.problem?.cause === "blocked" ||
      !result ||
      result.status === "passed" ||
      showsBug(result) ||
      (finding && seenHere(finding));
    if (isSettled || !counts(stored.criterion)) return [];
    return [{ subject: stored.criterion ?? stored.id, ask: "retarget", stored, result, finding }];
  });
  const unchecked = open
    .filter((finding) => !finding.check && !seenHere(finding) && counts(finding.criterion))
    .map((finding): Question => ({ subject: finding.criterion ?? finding.id, ask: "revisit", finding }));
  const unproved = verdict.criteria
    .filter(
      (each) =>
        !hasPassingProof(each) && !(each.doubts && sendBacksOf(ledger, each.criterion.id).length >= MOST_SEND_BACKS),
    )
    .filter(
      ({ standing, criterion }) =>
        standing === "unverified" &&
        !blocked.has(criterion.id) &&
        !doubtful.some((each) => each.subject === criterion.id),
    )
    .map(
      ({ criterion, doubts }): Question => ({
        subject: criterion.id,
        ask: "prove",
        criterion,
        sentBack: doubts?.[0]?.why,
      }),
    );
  return [...unproved, ...doubtful, ...unchecked];
}

/** The questions' subjects in even batches, each small enough for one conversation to test deeply. */
export function batchesOf(questions: Question[]): string[][] {
  const subjects = [...new Set(questions.map(({ subject }) => subject))];
  const count = Math.ceil(subjects.length / (subjects.length <= MOST_ALONE ? MOST_ALONE : BATCH_SIZE));
  const edge = (batch: number): number => Math.round((batch * subjects.length) / count);
  return Array.from({ length: count }, (_, batch) => subjects.slice(edge(batch), edge(batch + 1)));
}
