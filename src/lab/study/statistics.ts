import jStat from "jstat";
import { sum } from "../arithmetic.ts";

// Briefs are blocks: some are simply harder, so runs are compared only within a brief, and each brief weighs the same.

export const FALSE_CALL_RATE = 0.05;

export interface Estimate {
  mean: number;
  /** Left out where the runs are too few to say. */
  interval?: [low: number, high: number];
}

/** One variant's runs on one brief. */
export interface Sample {
  values: number[];
  /** The least by which two values can differ, such as one criterion. */
  step?: number;
}

interface Term extends Sample {
  sign: 1 | -1;
}

export function estimateMean(briefs: Sample[]): Estimate | undefined {
  return estimate(
    briefs.map((sample) => [{ ...sample, sign: 1 }]),
    FALSE_CALL_RATE,
  );
}

/** The first of each pair less the second. With `comparisons` such intervals, all hold at once 95% of the time. */
export function estimateDifference(briefs: [Sample, Sample][], comparisons: number): Estimate | undefined {
  const blocks = briefs.map(([first, second]): Term[] => [
    { ...first, sign: 1 },
    { ...second, sign: -1 },
  ]);
  const found = estimate(blocks, FALSE_CALL_RATE / comparisons);
  const runs = blocks
    .filter(isComplete)
    .flat()
    .flatMap(({ values }) => values).length;
  return found && runs < fewestRuns(comparisons) ? { mean: found.mean } : found;
}

/**
 * Apps often either work or do not. If that is a coin's toss, n runs split perfectly between two equal variants with
 * the chance 2 / 2^n, and then look certain to a t test. Below this many runs, that alone is too many false calls.
 */
export function fewestRuns(comparisons: number): number {
  return Math.ceil(Math.log2((2 * comparisons) / FALSE_CALL_RATE));
}

/** Which way a difference surely goes, if either. */
export function directionOf(difference: Estimate | undefined): "up" | "down" | undefined {
  const [low, high] = difference?.interval ?? [0, 0];
  return low > 0 ? "up" : high < 0 ? "down" : undefined;
}

const isComplete = (block: Term[]): boolean => block.every(({ values }) => values.length > 0);

/** Equal results in a few runs do not show that there is no noise. This is a value that wavers by one step. */
const leastVariance = ({ step = 0 }: Sample): number => step ** 2 / 4;

function estimate(all: Term[][], errorRate: number): Estimate | undefined {
  const blocks = all.filter(isComplete);
  if (blocks.length === 0) return undefined;
  const effects = blocks.map((block) => sum(block.map(({ sign, values }) => sign * jStat.mean(values))));
  const mean = jStat.mean(effects);
  const isRepeated = blocks.flat().every(({ values }) => values.length > 1);
  if (!isRepeated && blocks.length === 1) return { mean };
  const { variance, freedom } = isRepeated ? noiseWithinBriefs(blocks) : noiseAcrossBriefs(blocks, effects);
  const margin = variance > 0 ? jStat.studentt.inv(1 - errorRate / 2, freedom) * Math.sqrt(variance) : 0;
  return { mean, interval: [mean - margin, mean + margin] };
}

interface Noise {
  /** Of the estimate. */
  variance: number;
  freedom: number;
}

/** Welch and Satterthwaite: no two variants or briefs are assumed to be equally noisy. */
function noiseWithinBriefs(blocks: Term[][]): Noise {
  const shares = blocks.flat().map((term) => {
    const runs = term.values.length;
    const spread = Math.max(jStat.variance(term.values, true), leastVariance(term));
    return { variance: spread / runs / blocks.length ** 2, freedom: runs - 1 };
  });
  const variance = sum(shares.map((share) => share.variance));
  return { variance, freedom: variance ** 2 / sum(shares.map((share) => share.variance ** 2 / share.freedom)) };
}

/** With no repeats, the briefs are all the replication that there is: a paired t test. */
function noiseAcrossBriefs(blocks: Term[][], effects: number[]): Noise {
  const least = jStat.mean(blocks.map((block) => sum(block.map((term) => leastVariance(term) / term.values.length))));
  return { variance: Math.max(jStat.variance(effects, true), least) / blocks.length, freedom: blocks.length - 1 };
}
