/** Opens the failure of a build that does start, but not on all of the data of the version before it. */
export const DATA_NOT_KEPT = "It does not keep the data that the earlier version wrote.";

/** What is wrong with a build that QA did not test, in words that follow "the app". */
export function startProblem(startFailure: string): string {
  return startFailure.startsWith(DATA_NOT_KEPT) ? "does not keep its earlier data" : "does not start";
}
