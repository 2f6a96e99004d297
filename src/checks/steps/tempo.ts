import { setTimeout as sleep } from "node:timers/promises";
import type { Loudness } from "../../browser/injected/sound.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { framesOf, stretched } from "../../browser/settle.ts";
import type { Expectation } from "../../domain/checks/steps.ts";
import { describeMatcher, numberFits } from "./compare.ts";
import type { Observation } from "./observation.ts";

/** Long enough to hear a tempo of 80. */
export const TEMPO_MS = 3000;
const LONGEST_MS = 8000;
const TOLERANCE = 0.03;
/** A note starts where the level is `rise` times all of the last `memoryMs`, and not faint beside the loudest. */
const ONSET = { rise: 1.4, memoryMs: 45, apartMs: 70, faint: 0.08 };
const GAPS = { least: 3, most: 12, spanMs: 1200 };

/** Notes a minute, of the latest notes, if they keep to a steady pulse. A rest counts as the notes that would fill it. */
export function tempoOf(levels: Loudness[]): number | undefined {
  const onsets = onsetsIn(levels.toSorted((one, other) => one.time - other.time));
  const all = onsets.slice(1).map((time, index) => time - (onsets[index] ?? 0));
  // The first may be a note that was already ringing.
  const gaps = all.slice(all.length > GAPS.least ? 1 : 0).slice(-GAPS.most);
  const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
  if (gaps.length < GAPS.least) return undefined;
  const shortest = gaps.toSorted((one, other) => one - other)[Math.floor(gaps.length / 4)] ?? 1;
  const single = gaps.filter((gap) => Math.round(gap / shortest) === 1);
  const pulse = sum(single) / single.length;
  const steady = gaps.filter((gap) => gap > pulse / 2 && Math.abs(gap / pulse - Math.round(gap / pulse)) < 0.2);
  if (steady.length < gaps.length * 0.8 || sum(steady) < Math.min(GAPS.spanMs, pulse * (GAPS.most - 3)))
    return undefined;
  return (60_000 * sum(steady.map((gap) => Math.round(gap / pulse)))) / sum(steady);
}

function onsetsIn(levels: Loudness[]): number[] {
  const floor = ONSET.faint * Math.max(0, ...levels.map(({ level }) => level));
  const onsets: number[] = [];
  for (const [index, { time, level, resumes }] of levels.entries()) {
    const before = levels.slice(Math.max(0, index - 20), index).filter((each) => time - each.time < ONSET.memoryMs);
    const rises = !resumes && level > floor && before.every((each) => level > each.level * ONSET.rise);
    if (rises && time - (onsets.at(-1) ?? -Infinity) > ONSET.apartMs) onsets.push(time);
  }
  return onsets;
}

export async function tempo(
  session: BrowserSession,
  step: Extract<Expectation, { expect: "tempo" }>,
): Promise<Observation> {
  const { beganAt, endedAt } = session.action;
  // To say that a tempo is not heard takes some listening.
  if (step.not) await sleep(Math.max(0, endedAt + TEMPO_MS - Date.now()));
  // What has stopped has no tempo that could last.
  const since = step.for ? Math.max(beganAt, Date.now() - 2 * TEMPO_MS) : beganAt;
  let levels = await loudnessSince(session, since);
  // Slow music takes longer to measure than a step waits, and so does any on a busy machine.
  while (levels.length > 0 && tempoOf(levels) === undefined && Date.now() < endedAt + stretched(LONGEST_MS)) {
    await sleep(500);
    levels = await loudnessSince(session, since);
  }
  const rate = tempoOf(levels);
  const unmeasured = levels.length > 0 ? "sound with no steady pulse" : "silence";
  return {
    holds: rate !== undefined && numberFits(rate, step, rate * TOLERANCE),
    wanted: `a tempo ${describeMatcher(step)}`,
    seen: rate === undefined ? unmeasured : `${Math.round(rate)} notes a minute`,
  };
}

async function loudnessSince(session: BrowserSession, moment: number): Promise<Loudness[]> {
  const heard = framesOf(await session.page()).map((frame) =>
    frame.evaluate((since) => window.__whetstone?.sound.loudnessSince(since) ?? [], moment),
  );
  return (await Promise.all(heard)).flat();
}
