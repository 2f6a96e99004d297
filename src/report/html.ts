import type { RunState } from "../run/state.ts";

/** A run's report as one page that needs no other file. */
export async function htmlReport({ summary }: RunState): Promise<string> {
  return `<!doctype html><title>Whetstone</title><p>${summary.outcome}</p>`;
}
