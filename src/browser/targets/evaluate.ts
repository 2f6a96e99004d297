import type { Locator } from "playwright-core";

/** As `locator.evaluate`, with a third of its messages to the browser where the element is already there. */
export async function evaluateOn<Result, Argument = undefined>(
  element: Locator,
  work: (node: HTMLElement, argument: Argument) => Result | Promise<Result>,
  argument?: Argument,
): Promise<Result> {
  // Playwright sends a function as its source text.
  const onOnly = new Function(
    "all",
    "argument",
    `return Promise.all(all.length === 1 ? [(${work})(all[0], argument)] : [])`,
  );
  const results = await element.evaluateAll(onOnly as () => Promise<Result[]>, argument);
  return results.length === 1 ? (results[0] as Result) : element.evaluate(work as () => Result, argument);
}
