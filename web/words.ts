import type { Counts } from "../src/domain/qa/verdict.ts";
import { oneLine } from "../src/domain/util/text.ts";
import { flatName } from "../src/domain/views/routes.ts";
import type { RunView, ShownStanding } from "../src/domain/views/types.ts";

export const isDesign = ({ mode }: RunView): boolean => mode === "design";

/** A design run's rounds are iterations. */
export const roundWord = (run: RunView): string => (isDesign(run) ? "iteration" : "round");

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const roundName = (run: RunView, number: number): string => `${capitalised(roundWord(run))} ${number}`;

export const titleOf = ({ name, overview }: RunView): string => oneLine(name || overview.brief, 70);

export const dateAndTime = (at: number): string =>
  new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** `round-1.qa.batch-2` as "Round 1, QA, batch 2". */
export function spelledOut(name: string): string {
  const parts = name
    .split(".")
    .map((part) => (part === "qa" ? "QA" : part.replace(/(\d)-(\d)/, "$1 with $2").replaceAll("-", " ")));
  return capitalised(parts.join(", "));
}

/** A conversation is named for its step, whose rounds count from the start of its sprint or feature. */
export function transcriptTitle({ roundsOfSteps }: RunView, name: string): string {
  const [, step = "", stage, rest] = /^((?:(.+)\.)?round-\d+)(\..+)?$/.exec(flatName(name)) ?? [];
  const round = Object.hasOwn(roundsOfSteps, step) && roundsOfSteps[step];
  return spelledOut(round ? `round-${round}${stage ? ` (${stage})` : ""}${rest ?? ""}` : flatName(name));
}

/** A waived criterion neither passes nor fails, so it is counted apart. */
export function passCount({ passed, failed, unverified, waived }: Counts): string {
  return `${passed} of ${passed + failed + unverified} pass${waived > 0 ? `, ${waived} waived` : ""}`;
}

export const STANDING_WORDS: Record<ShownStanding, string> = {
  proved: "proved",
  judged: "judged",
  failed: "failing",
  regressed: "regressed",
  unverified: "unverified",
  waived: "waived",
};
