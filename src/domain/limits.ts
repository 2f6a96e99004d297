import { dollars, reserveForQa } from "./cost.ts";
import type { Limit } from "./failure.ts";
import type { History } from "./history.ts";

/** Why no more may be spent. With `beforeQa`, enough is held back to test the work. */
export function limitReached({ spend, settings: { budget } }: History, beforeQa = false): Limit | undefined {
  const raise = "Raise it with `whetstone resume --budget USD`.";
  if (spend.usd >= budget) return { kind: "cap", message: `The cap of ${dollars(budget)} is spent. ${raise}` };
  if (!beforeQa || spend.usd < budget - reserveForQa(spend, budget)) return undefined;
  const left = dollars(budget - spend.usd);
  return {
    kind: "reserve",
    message: `The ${left} left of the ${dollars(budget)} cap is too little to build and test. ${raise}`,
  };
}
