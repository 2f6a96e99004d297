import { dollars } from "../../domain/state/spend.ts";
import { counted } from "../../domain/util/text.ts";
import type { EvaluatorComparison } from "./comparison.ts";
import type { Detection } from "./measures.ts";
import type { Rate } from "./rates.ts";
import type { Results } from "./results.ts";

/** The figures in words, for the terminal and the report alike. */
export interface Section {
  title: string;
  /** The first row heads the columns. */
  rows: string[][];
  sentences: string[];
}

const percent = (share: number): string => String(Math.round(share * 100));
const interval = (rate: Rate | undefined): string =>
  rate ? `${percent(rate.value)}% (${percent(rate.low)} to ${percent(rate.high)})` : "none";
const withCounts = (rate: Rate | undefined): string =>
  rate ? `${rate.count} of ${rate.of}, ${interval(rate)}` : "none";
const score = (value: number | undefined): string => value?.toFixed(1) ?? "none";

function detectionRows(named: Record<string, Detection>): string[][] {
  return [
    ["Evaluator", "Bugs caught (recall)", "Alarms that are real (precision)", "F1", "False alarms"],
    ...Object.entries(named).map(([name, { recall, precision, f1, falseAlarms }]) => [
      name,
      withCounts(recall),
      withCounts(precision),
      interval(f1),
      String(falseAlarms),
    ]),
  ];
}

export function sectionsOf({ detection, baseline, groups, kindness, steadiness, cost, trials }: Results): Section[] {
  const { letThrough, dimensions } = kindness;
  const { flipped, scoreSpread } = steadiness;
  const byGroup = Object.fromEntries(Object.entries(groups).map(([name, own]) => [`This one, on ${name}`, own]));
  const hasKnownScores = dimensions.some(({ known }) => known > 0);
  const sentences = (...all: (string | false | undefined)[]): string[] =>
    all.filter((each) => typeof each === "string");
  return [
    {
      title: "Bugs",
      rows: detectionRows({ "This one": detection, ...byGroup, "One that passes everything": baseline }),
      sentences: sentences(
        "In brackets are 95% intervals.",
        `It was right on ${interval(detection.accuracy)} of the criteria, and passing everything is right on ${interval(baseline.accuracy)}.`,
        detection.unverified > 0 &&
          `${counted(detection.unverified, "criterion", "criteria")} went unverified, which catches no bug and raises no alarm.`,
      ),
    },
    {
      title: "How kind its scores are",
      rows: [
        ["Mean score", "Apps with bugs", "Apps without", ...(hasKnownScores ? ["Above the known score by"] : [])],
        ...dimensions.map(({ dimension, withBugs, withoutBugs, bias, known }) => [
          dimension,
          score(withBugs),
          score(withoutBugs),
          ...(hasKnownScores ? [known > 0 ? `${score(bias)}, over ${counted(known, "score")}` : "none"] : []),
        ]),
      ],
      sentences: sentences(
        letThrough &&
          `Apps with known bugs that met the functionality threshold all the same: ${withCounts(letThrough)}.`,
      ),
    },
    {
      title: "How much repeats differ",
      rows: [],
      sentences: sentences(
        flipped && `Criteria that failed in one repeat and not in another: ${withCounts(flipped)}.`,
        scoreSpread !== undefined && `Repeats of a score lie ${score(scoreSpread)} points apart on average.`,
        !flipped && scoreSpread === undefined && "No app was tested twice. --repeats 2 measures this.",
      ),
    },
    {
      title: "Cost",
      rows: [],
      sentences: [
        `${dollars(cost.usd)}${cost.estimated ? " (an estimate)" : ""} for ${counted(trials, "trial")}, or ${dollars(cost.usdPerTrial ?? 0)} each.`,
      ],
    },
  ];
}

export function comparisonSection({ before, after, gained, lost, chance }: EvaluatorComparison): Section {
  const bias = ({ kindness }: Results): string =>
    kindness.dimensions.flatMap((each) => (each.known > 0 ? `${each.dimension} ${score(each.bias)}` : [])).join(", ");
  return {
    title: `On the ${counted(before.apps, "app")} that the tuner did not see`,
    rows: detectionRows({ "As it is": before.detection, "With the change": after.detection }),
    sentences: [
      `With the change it was right more often on ${counted(gained, "criterion", "criteria")}, and less often on ${lost}.`,
      ...(gained > lost ? [`A change that does nothing would do as well ${percent(chance)}% of the time.`] : []),
      ...(bias(before) ? [`Its scores lay above yours by ${bias(before)}; with the change, by ${bias(after)}.`] : []),
    ],
  };
}
