import { setTimeout as sleep } from "node:timers/promises";
import type { Heard } from "../../browser/injected/sound.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { framesOf } from "../../browser/settle.ts";
import type { Expectation } from "../../domain/checks/steps.ts";
import { describeMatcher, numberFits } from "./compare.ts";
import type { Observation } from "./observation.ts";

/** A little under a quarter tone, so that neighbouring notes are told apart. */
const PITCH_TOLERANCE = 0.028;
const QUIET_MS = 400;
/** The longest rest in a sound that is said to last. */
const REST_MS = 1000;

export async function heardSince(session: BrowserSession, moment: number, withBands = false): Promise<Heard[]> {
  const frames = framesOf(await session.page());
  const pieces = frames.map((frame) =>
    frame.evaluate((ask) => window.__whetstone?.sound.since(ask.moment, ask.withBands) ?? [], { moment, withBands }),
  );
  return (await Promise.all(pieces)).flat();
}

const loudest = (pieces: Heard[]): number => Math.max(0, ...pieces.map(({ level }) => level));

export function describeSound(pieces: Heard[]): string {
  if (pieces.length === 0) return "silence";
  const tones = pieces.filter(({ hz }, index) => isNear(hz, pieces[index + 1]?.hz ?? 0)).map(({ hz }) => hz);
  const changes = tones.filter((hz, index) => !isNear(hz, tones[index - 1] ?? 0)).map(Math.round);
  const pitch = changes.length > 0 ? `${changes.slice(0, 12).join(", ")} Hz` : "no steady pitch";
  return `sound of level ${loudest(pieces).toFixed(3)} at ${pitch}`;
}

const isNear = (hz: number, wanted: number): boolean => Math.abs(hz / wanted - 1) <= PITCH_TOLERANCE;

/** Listens from the start of the last action, so that a short note counts. */
export async function sound(
  session: BrowserSession,
  step: Extract<Expectation, { expect: "sound" }>,
): Promise<Observation> {
  const { beganAt, endedAt } = session.action;
  // To say that something is not heard takes some listening.
  if (step.not || step.below !== undefined) await sleep(Math.max(0, endedAt + QUIET_MS * 1.5 - Date.now()));
  const pieces = await heardSince(
    session,
    step.for && !step.not ? Math.max(beganAt, Date.now() - Math.min(REST_MS, step.for / 2)) : beganAt,
  );
  const { hz } = step;
  const fitting = pieces.filter((piece) => hz === undefined || isNear(piece.hz, hz));
  // What was still ringing when the action began says nothing of the level that it set.
  const later = fitting.filter(({ at }) => at > endedAt + QUIET_MS / 2);
  const level = loudest(step.below !== undefined && later.length > 0 ? later : fitting);
  const range = describeMatcher(step);
  return {
    holds: fitting.length > 0 && numberFits(level, step),
    wanted: `sound${hz ? ` at ${hz} Hz` : ""}${range ? ` of a level ${range}` : ""}`,
    seen: describeSound(pieces),
  };
}

export async function silence(session: BrowserSession): Promise<Observation> {
  await sleep(Math.max(0, session.action.endedAt + QUIET_MS - Date.now()));
  const pieces = await heardSince(session, Date.now() - QUIET_MS);
  return { holds: pieces.length === 0, wanted: "silence", seen: describeSound(pieces) };
}
