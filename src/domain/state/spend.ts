import { addUsage, NO_USAGE, type Usage } from "../settings/prices.ts";
import type { EventOf, Spender } from "./events.ts";

/** What one role spent in one round. Round 0 is whatever came before the first. */
export interface SpendRow {
  round: number;
  role: Spender;
  usd: number;
  usage: Usage;
}

export interface Spend {
  usd: number;
  /** Some of it was for a model with no known price, or for a reply that was cut off. */
  estimated: boolean;
  rows: SpendRow[];
}

export function addSpend(spend: Spend, { role, usd, usage, estimated }: EventOf<"spent">, round: number): void {
  let row = spend.rows.findLast((each) => each.round === round && each.role === role);
  if (!row) {
    row = { round, role, usd: 0, usage: NO_USAGE };
    spend.rows.push(row);
  }
  row.usd += usd;
  row.usage = addUsage(row.usage, usage);
  spend.usd += usd;
  spend.estimated ||= estimated;
}

/** What the generator must leave unspent so that its work can still be tested: 15%, or what the last QA took. */
export function reserveForQa(spend: Spend, budget: number): number {
  return Math.max(budget * 0.15, spend.rows.findLast((row) => row.role === "evaluator")?.usd ?? 0);
}

export function dollars(usd: number): string {
  return `$${usd > 0 && usd < 0.01 ? usd.toPrecision(1) : usd.toFixed(2)}`;
}
