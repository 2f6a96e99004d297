import { stripVTControlCharacters } from "node:util";
import type { CheckResult } from "../domain/checks/check.ts";

export type Cause = NonNullable<CheckResult["problem"]>["cause"];

/** A step that did not go as its check says. */
export class StepFailure extends Error {
  readonly blame: Cause;
  /** A target that matched nothing, whose nearest neighbours are worth naming. */
  readonly missing: string | undefined;

  constructor(blame: Cause, message: string, missing?: string) {
    super(message);
    this.blame = blame;
    this.missing = missing;
  }
}

/** An expectation that did not hold. */
export class Mismatch extends StepFailure {
  readonly expected: string;
  readonly actual: string;

  constructor(expected: string, actual: string, missing?: string) {
    super("expectation", `Expected ${expected}, but saw ${actual}.`, missing);
    this.expected = expected;
    this.actual = actual;
  }
}

/** Text from a page, cut to a length and safe to put in a request, a journal line or a terminal. */
export function clip(text: string, length: number): string {
  const cut = text.length > length ? `${text.slice(0, length)}… (${text.length - length} more characters)` : text;
  return stripVTControlCharacters(cut)
    .replace(/\p{Surrogate}/gu, "\ufffd")
    .replace(/[\u2028\u2029]|[^\P{Cc}\n\t]/gu, " ");
}

export const fold = (text: string): string => text.replace(/\s+/g, " ").trim();

export const quote = (value: unknown, length = 300): string => clip(JSON.stringify(value) ?? "nothing", length);

export const LATE = Symbol("late");

/** The work's result, or `LATE`. The work itself goes on. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | typeof LATE> {
  let timer: NodeJS.Timeout | undefined;
  try {
    return await Promise.race([work, new Promise<typeof LATE>((done) => (timer = setTimeout(done, ms, LATE)))]);
  } finally {
    clearTimeout(timer);
  }
}
