import { runInNewContext } from "node:vm";
import { fold, quote, StepFailure } from "../../browser/failure.ts";
import { numberIn } from "../../browser/variables.ts";

export interface Matcher {
  equals?: unknown;
  contains?: unknown;
  matches?: string | undefined;
  above?: number | string | undefined;
  below?: number | string | undefined;
}

const FIELDS = ["equals", "contains", "matches", "above", "below"] as const;

export function describeMatcher(wanted: Matcher): string {
  const given = FIELDS.filter((field) => wanted[field] !== undefined);
  return given.map((field) => `${field === "equals" ? "" : `${field} `}${quote(wanted[field])}`).join(" and ");
}

/** White space is folded. `contains` ignores case, which a style sheet may have changed. */
export function textFits(seen: string, wanted: Matcher): boolean {
  const { equals, contains } = wanted;
  return (
    (equals === undefined || fold(seen) === fold(String(equals))) &&
    (contains === undefined ||
      fold(seen)
        .toLowerCase()
        .includes(fold(String(contains)).toLowerCase())) &&
    fitsRest(fold(seen), wanted)
  );
}

export function numberFits(seen: number, wanted: Matcher, tolerance = 0): boolean {
  const isEqual = wanted.equals === undefined || Math.abs(seen - numberIn(wanted.equals)) <= tolerance;
  return isEqual && fitsRest(seen, wanted);
}

export function jsonFits(seen: unknown, wanted: Matcher): boolean {
  return (
    seen !== undefined &&
    (wanted.equals === undefined || isLike(seen, wanted.equals, false)) &&
    (wanted.contains === undefined || includes(seen, wanted.contains)) &&
    fitsRest(seen, wanted)
  );
}

function fitsRest(seen: unknown, { matches, above, below }: Matcher): boolean {
  return (
    (matches === undefined || search(matches, typeof seen === "string" ? seen : JSON.stringify(seen)) !== null) &&
    (above === undefined || numberIn(seen) > numberIn(above)) &&
    (below === undefined || numberIn(seen) < numberIn(below))
  );
}

/** A pattern can take for ever on the wrong text, and would hold up the whole harness. */
export function search(pattern: string, text: string): string[] | null {
  try {
    return runInNewContext("new RegExp(pattern).exec(text)", { pattern, text }, { timeout: 3000 });
  } catch {
    throw new StepFailure("check", `The pattern ${quote(pattern)} is malformed or too slow.`);
  }
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A captured value is text, so "7" stands for 7; and SQLite stores true as 1. */
function isLike(seen: unknown, wanted: unknown, mayHaveMore: boolean): boolean {
  if (Array.isArray(wanted)) {
    if (!Array.isArray(seen)) return false;
    if (mayHaveMore) return wanted.every((part) => seen.some((item) => isLike(item, part, true)));
    return seen.length === wanted.length && wanted.every((part, index) => isLike(seen[index], part, false));
  }
  if (isRecord(wanted)) {
    if (!isRecord(seen) || (!mayHaveMore && Object.keys(seen).length !== Object.keys(wanted).length)) return false;
    return Object.entries(wanted).every(([key, part]) => isLike(seen[key], part, mayHaveMore));
  }
  const isNumber = typeof seen === "number" || typeof seen === "bigint";
  return seen === wanted || (isNumber && String(seen) === String(typeof wanted === "boolean" ? +wanted : wanted));
}

function includes(seen: unknown, part: unknown): boolean {
  if (typeof part === "string" && !Array.isArray(seen)) {
    return textFits(typeof seen === "string" ? seen : JSON.stringify(seen), { contains: part });
  }
  return isLike(seen, Array.isArray(seen) && !Array.isArray(part) ? [part] : part, true);
}

/** The part of a JSON value at a path such as `items.0.name`, `$.items[0].name` or `items.length`. */
export function valueAt(value: unknown, path = ""): unknown {
  const keys = path.replace(/^\$/, "").match(/[^.[\]/"']+/g) ?? [];
  return keys.reduce((inner: unknown, key) => {
    if (Array.isArray(inner) && /^-\d+$/.test(key)) return inner.at(Number(key));
    return inner != null && Object.hasOwn(Object(inner), key) ? Object(inner)[key] : undefined;
  }, value);
}
