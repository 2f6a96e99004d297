import { criteriaBrokenBy, type Dispute } from "../../domain/qa/finding.ts";
import { openQuestions, type Question } from "../../domain/qa/open-questions.ts";
import { hasUnreadProofs } from "../../domain/qa/proof-reading.ts";
import { DIMENSIONS } from "../../domain/qa/rubric.ts";
import { criteriaOf, type Spec } from "../../domain/spec/spec.ts";
import { roundsInPlay } from "../../domain/state/accepted-rounds.ts";
import { evidenceOn, type Ledger, lookUp, type Round } from "../../domain/state/ledger.ts";
import { oneLine } from "../../domain/util/text.ts";
import {
  bullets,
  checkText,
  criterionLine,
  criterionLineIn,
  findingText,
  paragraphs,
  section,
  setupsText,
  specMarkdown,
} from "../../domain/views/documents.ts";
import { currentRound, type QaContext, verdictOn } from "../context.ts";
import { errorsText, leadsText, looseEnds } from "./loose-ends.ts";
import type { QaTask } from "./toolkit.ts";

export function questionsNow(context: QaContext): Question[] {
  const round = currentRound(context);
  return openQuestions(context.history.ledger, round, verdictOn(context, round));
}

/** Settles one batch of criteria. */
export function criteriaTask(context: QaContext, spec: Spec, subjects: string[]): QaTask {
  const { ledger } = context.history;
  const round = currentRound(context);
  const questions = (): Question[] => questionsNow(context).filter(({ subject }) => subjects.includes(subject));
  const marks = ledger.awaitsMarks && round.number === 1;
  const revisits = questions().some(({ ask }) => ask !== "prove");
  return {
    task: () =>
      paragraphs(
        context.say("evaluator-criteria", {
          ...opening(context),
          questions: bullets(questions().map((question) => questionText(question, spec, ledger, round))),
        }),
        marks && context.say("evaluator-marks"),
      ),
    tools: [
      ...["save_checks", "save_setup", "file_finding", "cannot_test", "judge"],
      ...(marks ? ["mark_criteria"] : []),
      ...(revisits ? ["retarget_check", "revisit_finding"] : []),
    ],
    missing: () => questions().map(shortQuestion),
  };
}

/** For a conversation that goes on beside others, so that no bug is filed twice. */
export function withOthers(context: QaContext, task: QaTask): QaTask {
  const told = new Set<string>();
  return {
    ...task,
    task() {
      handedInSoFar(context, told);
      return task.task();
    },
    news: () => paragraphs(task.news?.(), handedInSoFar(context, told)),
  };
}

/** For a conversation that may begin before the sweep has ended. */
function withSweep(context: QaContext, task: QaTask): QaTask {
  let isTold = false;
  function findings(): string {
    if (isTold || !evidenceOn(context.history.ledger, currentRound(context).checkpoint).sweep) return "";
    isTold = true;
    return paragraphs(leadsText(context), errorsText(context));
  }
  return {
    ...task,
    task: () => paragraphs(task.task(), findings()),
    tools: [...task.tools, "decide_errors"],
    news: findings,
  };
}

/** For the only batch of someone else's app, whose scores decide nothing and so get no conversation of their own. */
export function withScores(context: QaContext, task: QaTask): QaTask {
  const scored = (): string => paragraphs(task.task(), context.say("evaluator-scores"));
  return withSweep(context, { ...task, task: scored, tools: [...task.tools, "score"] });
}

/** Tries whole journeys, hunts for what no criterion names, and scores. `standing` is what is known by then. */
function journeys(context: QaContext, spec: Spec, standing: () => string): QaTask {
  const { ledger, start } = context.history;
  const round = currentRound(context);
  const isDue = (): boolean => !evidenceOn(ledger, round.checkpoint).scoring;
  return {
    task: () =>
      context.say("evaluator-journeys", {
        ...opening(context),
        standing: paragraphs(
          standing(),
          !start.target && section("The spec", specMarkdown(spec)),
          earlierScores(ledger, round),
        ),
      }),
    tools: ["file_finding", "design_examples", "score"],
    missing: () => (isDue() ? ["the four scores, through score"] : []),
    isDue,
  };
}

/** The journeys of a large job, which are tried while its criteria are. */
export function earlyJourneysTask(context: QaContext, spec: Spec): QaTask {
  const task = journeys(context, spec, () => "Others are testing the criteria now. You will hear what they find.");
  return withOthers(context, withSweep(context, task));
}

/** The journeys of a small job come last, so that their evaluator can read the proofs too. */
export function journeysTask(context: QaContext, spec: Spec): QaTask {
  const ends = looseEnds(context);
  const task = journeys(context, spec, () => {
    const { criteria } = verdictOn(context, currentRound(context));
    const unmet = criteria.filter(({ standing }) => standing !== "passed");
    return paragraphs(
      `${criteria.length - unmet.length} of ${criteria.length} criteria pass.`,
      unmet.map(({ criterion, standing }) => `${criterion.id} ${standing}`).join(", "),
      leadsText(context),
      ends.task(),
    );
  });
  return {
    ...task,
    tools: [...task.tools, ...ends.tools],
    missing: () => [...ends.missing(), ...task.missing()],
    onEnd: ends.onEnd,
  };
}

function earlierScores(ledger: Ledger, { number }: Round): string {
  const earlier = roundsInPlay(ledger).findLast(
    (each) => each.number < number && evidenceOn(ledger, each.checkpoint).scoring,
  );
  const scores = evidenceOn(ledger, earlier?.checkpoint).scoring?.scores;
  const lines = DIMENSIONS.flatMap((name) =>
    scores?.[name] ? `${name} ${scores[name].score}: ${scores[name].reason}` : [],
  );
  return section(`The scores of round ${earlier?.number}`, bullets(lines));
}

/** What the journeys did not cover: checks saved since, or more of them than one conversation can read. */
export function looseEndsTask(context: QaContext): QaTask {
  const ends = looseEnds(context);
  return {
    ...ends,
    task: () => context.say("evaluator-loose-ends", { ...opening(context), work: ends.task() }),
    isDue: () => ends.missing().length > 0 || hasUnread(context),
  };
}

export function hasUnread(context: QaContext): boolean {
  return hasUnreadProofs(context.history.ledger, verdictOn(context, currentRound(context)));
}

/** Rules on what the generator disputes. */
export function disputesTask(context: QaContext, spec: Spec, disputes: Dispute[]): QaTask {
  const { ledger } = context.history;
  const round = currentRound(context);
  const undecided = (): Dispute[] =>
    disputes.filter(
      ({ about }) => !ledger.rulings.some((each) => each.round === round.number && each.ruling.about === about),
    );
  const caseText = ({ about, reason }: Dispute): string => {
    const { finding, stored } = lookUp(ledger, about);
    const criterion = criteriaOf(spec).find(({ id }) => id === (stored?.criterion ?? finding?.criterion));
    const parts = [
      criterion && criterionLine(criterion),
      finding && findingText(finding),
      checkText(ledger, stored?.id, round),
    ];
    return section(about, paragraphs(...parts, `The generator says: ${reason}`));
  };
  return {
    task: () =>
      context.say("evaluator-disputes", {
        ...opening(context),
        disputes: paragraphs(...undecided().map(caseText)),
      }),
    tools: ["rule"],
    missing: () => undecided().map(({ about }) => `a ruling on ${about}, through rule`),
  };
}

/** The variables with which every task begins. */
function opening(context: QaContext): Record<string, string> {
  return { round: String(currentRound(context).number), app: handedInSoFar(context, new Set()) };
}

/** The set-ups and open findings, apart from those in `told`, to which it adds them. */
function handedInSoFar(context: QaContext, told: Set<string>): string {
  const { blockers, knownIssues } = verdictOn(context, currentRound(context));
  const filed = [...blockers, ...knownIssues].map((finding) => {
    const ties = [...criteriaBrokenBy(finding), finding.check && `check ${finding.check}`].filter(Boolean).join(", ");
    return `${finding.id} ${oneLine(finding.title, 300)}${ties && ` (${ties})`}`;
  });
  const untold = (list: string): string => {
    const lines = list.split("\n").filter((line) => !told.has(line));
    for (const line of lines) told.add(line);
    return lines.join("\n");
  };
  return paragraphs(
    section("Set-ups already saved", untold(setupsText(context.history.ledger))),
    section("Findings already open", untold(bullets(filed))),
  );
}

function questionText(question: Question, spec: Spec, ledger: Ledger, round: Round): string {
  const criterion = criteriaOf(spec).find(({ id }) => id === question.subject);
  const heading = criterion && criterionLineIn(ledger, criterion);
  if (question.ask === "prove") {
    const sentBack = [...ledger.checks.values()].filter(
      (stored) => question.sentBack && stored.criterion === criterion?.id,
    );
    const checks = sentBack.map(({ id }) => checkText(ledger, id, round));
    return [heading, ...checks, question.sentBack && `Sent back, as ${question.sentBack}`].filter(Boolean).join("\n");
  }
  const check = question.ask === "retarget" && checkText(ledger, question.stored.id, round);
  const parts = [
    heading,
    question.finding && findingText(question.finding),
    check,
    `Needed: ${shortQuestion(question)}`,
  ];
  return parts.filter(Boolean).join("\n");
}

function shortQuestion(question: Question): string {
  switch (question.ask) {
    case "prove":
      if (question.sentBack) return `${question.subject}: a new check for the part that was sent back, or a finding`;
      return `${question.subject}: ${question.criterion.kind === "judged" ? "a judgement" : "a passing check or a finding"}`;
    case "revisit":
      return `${question.finding.id}: try it again, then revisit_finding`;
    case "retarget": {
      const confirm = question.finding ? `revisit_finding ${question.finding.id}` : "file_finding with storedCheck";
      return `${question.stored.id}: retarget_check if the app is right and the steps are out of date, or else ${confirm}`;
    }
  }
}
