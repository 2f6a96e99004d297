import { DIMENSIONS, type Dimension } from "../../domain/qa/rubric.ts";
import type { Standing } from "../../domain/qa/verdict.ts";
import { evidenceOn } from "../../domain/state/ledger.ts";
import { verdictInWorkspace } from "../../domain/state/status.ts";
import type { Answer } from "./specimen.ts";
import type { Trial } from "./trials.ts";

interface Place {
  app: string;
  family: string;
  repeat: number;
  runDir: string;
}

/** What the evaluator said of one criterion in one trial, beside the known answer. */
export interface CriterionOutcome extends Place {
  id: string;
  answer: Answer & { passes: boolean };
  standing: Standing;
  why: string;
  /** The conversation that was given this criterion. */
  conversation: string;
}

export interface Scoring extends Place {
  dimension: Dimension;
  given: number;
  why: string;
  threshold: number;
  known?: number;
  /** Left out where the answers do not say. */
  hasBugs?: boolean;
  conversation: string;
}

const QA_STEP = "round-1/qa";

export const isFlagged = ({ standing }: CriterionOutcome): boolean => standing === "failed";

/** A bug that went unverified was not caught. A sound criterion that did was not flagged, which is no false alarm. */
export const isRight = (call: CriterionOutcome): boolean => isFlagged(call) !== call.answer.passes;

export function callsIn({ specimen, repeat, state }: Trial): CriterionOutcome[] {
  if (!state) return [];
  const batches = (state.history.steps.get(`${QA_STEP}/batches`) ?? []) as string[][];
  return verdictInWorkspace(state.history).criteria.flatMap(({ criterion: { id }, standing, why }, index) => {
    const answer = specimen.answers[index];
    if (answer?.passes === undefined) return [];
    const conversation = `${QA_STEP}/batch-${batches.findIndex((batch) => batch.includes(id)) + 1}`;
    const place = { app: specimen.name, family: specimen.family, repeat, runDir: state.runDir };
    return { ...place, id, answer: { ...answer, passes: answer.passes }, standing, why, conversation };
  });
}

export function scoringsIn({ specimen, repeat, state }: Trial): Scoring[] {
  if (!state) return [];
  const { ledger, settings } = state.history;
  const scores = evidenceOn(ledger, ledger.rounds.at(-1)?.checkpoint).scoring?.scores;
  const passes = specimen.answers.map((answer) => answer.passes);
  return DIMENSIONS.flatMap((dimension) => {
    const { score, reason = "" } = scores?.[dimension] ?? {};
    if (score === undefined) return [];
    return {
      ...{ app: specimen.name, family: specimen.family, repeat, runDir: state.runDir },
      dimension,
      given: score,
      why: reason,
      threshold: settings.thresholds[dimension],
      known: specimen.scores?.[dimension],
      hasBugs: passes.includes(false) || (specimen.isWhole ? false : undefined),
      conversation: `${QA_STEP}/journeys`,
    };
  });
}
