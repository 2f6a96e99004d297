import { pathToFileURL } from "node:url";
import { addressOf, reportLink } from "../../domain/views/routes.ts";
import { mean, sum } from "../arithmetic.ts";
import {
  type Consistency,
  consistencyOf,
  type Detection,
  detectionByGroup,
  detectionOf,
  type Leniency,
  leniencyOf,
  passAllDetection,
} from "./measures.ts";
import { type CriterionOutcome, callsIn, isRight, type Scoring, scoringsIn } from "./outcomes.ts";
import type { Trial } from "./trials.ts";

export interface Disagreement {
  kind: "missed" | "false alarm" | "score";
  app: string;
  repeat: number;
  subject: string;
  known: string;
  said: string;
  runDir: string;
  conversation: string;
  /** The URL of that conversation in the run's report. */
  transcript: string;
}

/** All that is reported of one evaluator. Only finished trials count. */
export interface Results {
  apps: number;
  trials: number;
  detection: Detection;
  baseline: Detection;
  groups: Record<string, Detection>;
  kindness: Leniency;
  steadiness: Consistency;
  cost: { usd: number; usdPerTrial?: number; estimated: boolean; msPerTrial?: number };
  disagreements: Disagreement[];
  unfinished: { app: string; repeat: number; kind: string; reason: string }[];
}

/** A score within a point of the known one agrees with it. */
const SCORE_TOLERANCE = 1;

export function resultsOf(trials: Trial[]): Results {
  const [calls, scorings] = [trials.flatMap(callsIn), trials.flatMap(scoringsIn)];
  const histories = trials.flatMap(({ state }) => state?.history ?? []);
  const costs = histories.map(({ spend }) => spend.usd);
  return {
    apps: new Set(trials.filter(({ state }) => state).map(({ specimen }) => specimen)).size,
    trials: histories.length,
    detection: detectionOf(calls),
    baseline: passAllDetection(calls),
    groups: detectionByGroup(calls),
    kindness: leniencyOf(scorings),
    steadiness: consistencyOf(calls, scorings),
    cost: {
      usd: sum(costs),
      usdPerTrial: mean(costs),
      estimated: histories.some(({ spend }) => spend.estimated),
      msPerTrial: mean(histories.map(({ activeMs }) => activeMs)),
    },
    disagreements: [
      ...calls.filter((call) => !isRight(call)).map(wrongCall),
      ...scorings.filter(({ given, known = given }) => Math.abs(given - known) > SCORE_TOLERANCE).map(wrongScore),
    ],
    unfinished: trials.flatMap(({ specimen, repeat, setback }) =>
      setback ? { app: specimen.name, repeat, ...setback } : [],
    ),
  };
}

function placeOf({
  app,
  repeat,
  runDir,
  conversation,
}: CriterionOutcome | Scoring): Omit<Disagreement, "kind" | "subject" | "known" | "said"> {
  return {
    app,
    repeat,
    runDir,
    conversation,
    transcript: reportLink(pathToFileURL(runDir).href, addressOf.transcript(conversation)),
  };
}

function wrongCall(call: CriterionOutcome): Disagreement {
  const { passes, criterion, reason } = call.answer;
  return {
    kind: passes ? "false alarm" : "missed",
    subject: `${call.id} ${criterion}`,
    known: [passes ? "passes" : "fails", reason].filter(Boolean).join(": "),
    said: `${call.standing}: ${call.why}`,
    ...placeOf(call),
  };
}

function wrongScore(scoring: Scoring): Disagreement {
  const { dimension, known, given, why } = scoring;
  return { kind: "score", subject: dimension, known: String(known), said: `${given}: ${why}`, ...placeOf(scoring) };
}
