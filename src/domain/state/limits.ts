import type { Limit } from "../ports/model-failure.ts";
import type { History } from "./history.ts";
import { dollars, reserveForQa } from "./spend.ts";

const RAISE = "Raise it with `whetstone resume --budget USD`.";
const EXTEND = "Set a new one with `whetstone resume --until TIME`.";

export const DEADLINE_PASSED = `The deadline has passed. ${EXTEND}`;

/** Why no more may be spent. With `beforeQa`, enough money and time are held back to test the work. */
export function limitReached(history: History, now: number, beforeQa = false): Limit | undefined {
  const { spend, deadline = Number.POSITIVE_INFINITY } = history;
  const { budget } = history.settings;
  if (spend.usd >= budget) return { kind: "cap", message: `The cap of ${dollars(budget)} is spent. ${RAISE}` };
  if (now >= deadline) return { kind: "cap", message: DEADLINE_PASSED };
  if (!beforeQa) return undefined;
  if (spend.usd >= budget - reserveForQa(spend, budget)) {
    const left = `The ${dollars(budget - spend.usd)} left of the ${dollars(budget)} cap`;
    return { kind: "reserve", message: `${left} is too little to build and test. ${RAISE}` };
  }
  if (now >= deadline - timeForQa(history)) {
    return { kind: "reserve", message: `The deadline is too near to build and test. ${EXTEND}` };
  }
  return undefined;
}

/** At most half of the time, since a QA that spanned a laptop's sleep would otherwise claim all of it. */
function timeForQa({ deadline = 0, deadlineSetAt = 0, lastQaMs }: History): number {
  const window = deadline - deadlineSetAt;
  return Math.min(Math.max(window * 0.15, lastQaMs), window / 2);
}
