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

/** For a batch that is tested beside others. */
export function withOthers(context: QaContext, task: QaTask): QaTask {
  const told = new Set<string>();
  return {
    ...task,
    task() {
      handedInSoFar(context, told);
      return task.task();
    },
    news: () => handedInSoFar(context, told),
  };
}

/** For the only batch of someone else's app, whose scores decide nothing and so get no conversation of their own. */
export function withScores(context: QaContext, task: QaTask): QaTask {
  const evidence = () => evidenceOn(context.history.ledger, currentRound(context).checkpoint);
  let hasLeads = false;
  function leads(): string {
    if (hasLeads || !evidence().sweep) return "";
    hasLeads = true;
    return paragraphs(leadsText(context), errorsText(context));
  }
  return {
    ...task,
    task: () => paragraphs(task.task(), context.say("evaluator-scores"), leads()),
    tools: [...task.tools, "score", "decide_errors"],
    news: leads,
  };
}

/** Tries whole journeys, hunts for what no criterion names, and scores. */
export function journeysTask(context: QaContext, spec: Spec): QaTask {
  const { ledger, start } = context.history;
  const round = currentRound(context);
  const evidence = () => evidenceOn(ledger, round.checkpoint);
  const ends = looseEnds(context);
  return {
    task() {
      const { criteria } = verdictOn(context, round);
      const unmet = criteria.filter(({ standing }) => standing !== "passed");
      return context.say("evaluator-journeys", {
        ...opening(context),
        standing: paragraphs(
          `${criteria.length - unmet.length} of ${criteria.length} criteria pass.`,
          unmet.map(({ criterion, standing }) => `${criterion.id} ${standing}`).join(", "),
          !start.target && section("The spec", specMarkdown(spec)),
          earlierScores(ledger, round),
          leadsText(context),
          ends.task(),
        ),
      });
    },
    tools: [...ends.tools, "design_examples", "score"],
    missing: () => [...ends.missing(), ...(evidence().scoring ? [] : ["the four scores, through score"])],
    isDue: () => !evidence().scoring,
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
  // Where the owner wrote every criterion, saying so of each tells nothing.
  const heading = criterion && criterionLine(ledger.awaitsMarks ? { ...criterion, source: "planner" } : criterion);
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
