import { isEqual } from "ohash";

/**
 * Other conversations change the ledger while a replay runs. `trial` does the replays and returns the function that
 * records their result, which is called only if `basis` is as it was. Otherwise the trial is made again.
 */
export async function transaction<Result>(basis: () => unknown, trial: () => Promise<() => Result>): Promise<Result> {
  for (;;) {
    const before = basis();
    const record = await trial();
    if (isEqual(before, basis())) return record();
  }
}
