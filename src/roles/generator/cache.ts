import { hourCachePays, priceOf } from "../../domain/settings/prices.ts";
import { modelOf } from "../../domain/settings/role-models.ts";
import type { History } from "../../domain/state/history.ts";

const HOUR_MS = 60 * 60_000;

/**
 * The generator's conversation lies idle during QA, for longer than the usual cache lasts. Caching it for an hour makes
 * every token dearer to write, so that pays only if the conversation is likely to go on within the hour.
 */
export function needsHourCache({ settings, ledger, lastQaMs }: History): boolean {
  const round = ledger.rounds.at(-1);
  const isLastRound = round !== undefined && !round.stage && round.number === settings.rounds;
  const { price } = priceOf(modelOf(settings, "generator"), settings.prices);
  return settings.parts.evaluator && !isLastRound && lastQaMs < HOUR_MS && hourCachePays(price);
}
