import { join } from "node:path";
import { criteriaBrokenBy, type Dispute } from "../../domain/qa/finding.ts";
import { openQuestions, type Question } from "../../domain/qa/open-questions.ts";
import { hasUnreadProofs } from "../../domain/qa/proof-reading.ts";
import { errorsOn } from "../../domain/qa/sweep-errors.ts";
import { WHEN_TRANSLATED } from "../../domain/qa/sweep-finding.ts";
import { isReadOnly, isUrl } from "../../domain/settings/target.ts";
import { criteriaOf, type Spec } from "../../domain/spec/spec.ts";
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
import { examplesTool } from "../design/examples.ts";
import { looseEnds } from "./loose-ends.ts";
import type { EvaluatorTask } from "./run-evaluator.ts";
import { retargetCheck, saveChecks, saveSetup } from "./tools/checks.ts";
import { fileFinding, revisitFinding, ruleOnDispute } from "./tools/findings.ts";
import { declineCriterion, giveScores, judgeCriterion } from "./tools/opinions.ts";

const MOST_LEADS = 15;

export function questionsNow(context: QaContext): Question[] {
  const round = currentRound(context);
  return openQuestions(context.history.ledger, round, verdictOn(context, round));
}

/** Settles one batch of criteria. */
export function criteriaTask(context: QaContext, spec: Spec, subjects: string[]): EvaluatorTask {
  const { ledger } = context.history;
  const questions = (): Question[] => questionsNow(context).filter(({ subject }) => subjects.includes(subject));
  const asked = (ask: Question["ask"]): boolean => questions().some((question) => question.ask === ask);
  return {
    task: () =>
      context.say("evaluator-criteria", {
        ...background(context, spec),
        questions: bullets(questions().map((question) => questionText(question, spec, ledger, currentRound(context)))),
      }),
    tools: (evaluation) => [
      saveChecks(evaluation),
      saveSetup(evaluation),
      fileFinding(evaluation),
      declineCriterion(evaluation),
      ...(criteriaOf(spec).some(({ id, kind }) => kind === "judged" && subjects.includes(id))
        ? [judgeCriterion(evaluation)]
        : []),
      ...(asked("retarget") || asked("revisit") ? [retargetCheck(evaluation), revisitFinding(evaluation)] : []),
    ],
    missing: () => questions().map(shortQuestion),
  };
}

/** Tries whole journeys, hunts for what no criterion names, and scores. */
export function journeysTask(context: QaContext, spec: Spec): EvaluatorTask {
  const evidence = () => evidenceOn(context.history.ledger, currentRound(context).checkpoint);
  const ends = looseEnds(context);
  return {
    task() {
      const { criteria } = verdictOn(context, currentRound(context));
      const errors = errorsOn(context.history.ledger, currentRound(context).checkpoint);
      const leads = (evidence().sweep ?? [])
        .filter((lead) => !lead.target.endsWith(WHEN_TRANSLATED) && !errors.includes(lead))
        .toSorted((first, second) => first.severity.localeCompare(second.severity))
        .slice(0, MOST_LEADS)
        .map(({ kind, target, detail }) => oneLine(`${kind}, ${target}: ${detail}`, 360));
      const unmet = criteria.filter(({ standing }) => standing !== "passed");
      return context.say("evaluator-journeys", {
        ...background(context, spec),
        standing: paragraphs(
          `${criteria.length - unmet.length} of ${criteria.length} criteria pass.`,
          unmet.map(({ criterion, standing }) => `${criterion.id} ${standing}`).join(", "),
          section("Leads from an automatic sweep, unconfirmed", bullets(leads)),
          ends.task(),
        ),
      });
    },
    tools: (evaluation) => [
      fileFinding(evaluation),
      ...examplesTool(context),
      ...ends.tools(evaluation),
      giveScores(evaluation, ends.missing),
    ],
    missing: () => [...ends.missing(), ...(evidence().scoring ? [] : ["the four scores, through score"])],
    isDue: () => !evidence().scoring,
    onEnd: ends.onEnd,
  };
}

/** What the journeys did not cover: checks saved since, or more of them than one conversation can read. */
export function looseEndsTask(context: QaContext, spec: Spec): EvaluatorTask {
  const ends = looseEnds(context);
  return {
    ...ends,
    task: () => context.say("evaluator-loose-ends", { ...background(context, spec), work: ends.task() }),
    tools: (evaluation) => [fileFinding(evaluation), ...ends.tools(evaluation)],
    isDue: () => ends.missing().length > 0 || hasUnread(context),
  };
}

export function hasUnread(context: QaContext): boolean {
  return hasUnreadProofs(context.history.ledger, verdictOn(context, currentRound(context)));
}

/** Rules on what the generator disputes. */
export function disputesTask(context: QaContext, spec: Spec, disputes: Dispute[]): EvaluatorTask {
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
        ...background(context, spec),
        disputes: paragraphs(...undecided().map(caseText)),
      }),
    tools: (evaluation) => [
      ruleOnDispute(
        evaluation,
        disputes.map(({ about }) => about),
      ),
    ],
    missing: () => undecided().map(({ about }) => `a ruling on ${about}, through rule`),
  };
}

/** What every evaluator is told before its own task. The generator's account of its work is left out on purpose. */
function background(context: QaContext, spec: Spec): Record<string, string> {
  const { ledger } = context.history;
  const round = currentRound(context);
  const { blockers, knownIssues } = verdictOn(context, round);
  const { target, repository } = context.history.start;
  const later = round.stage?.later ?? [];
  const filed = [...blockers, ...knownIssues].map((finding) => {
    const ties = [...criteriaBrokenBy(finding), finding.check && `check ${finding.check}`].filter(Boolean).join(", ");
    return `${finding.id} ${oneLine(finding.title, 300)}${ties && ` (${ties})`}`;
  });
  return {
    round: String(round.number),
    app: paragraphs(
      `The app is "${spec.name}". ${oneLine(spec.overview, 1200)}`,
      target && context.say(isUrl(target) ? "evaluator-url" : "evaluator-folder"),
      repository && context.say("evaluator-change", { changedFile: join(context.exchange.dir, "changed-files.md") }),
      target && isReadOnly(target) && context.say("evaluator-read-only"),
      later.length > 0 &&
        `It is being built in stages. These criteria are not due yet, so ignore what they describe: ${later.join(", ")}.`,
      `The whole spec is in ${context.exchange.publish("spec.md", specMarkdown(spec))}.`,
      section("Set-ups already saved", setupsText(ledger)),
      section("Findings already open", bullets(filed)),
    ),
  };
}

function questionText(question: Question, spec: Spec, ledger: Ledger, round: Round): string {
  const criterion = criteriaOf(spec).find(({ id }) => id === question.subject);
  const heading = criterion ? criterionLine(criterion) : undefined;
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
