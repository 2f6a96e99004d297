// Compares what an app had stored with what a later version of it holds, whatever became of the names and shapes.

/** Values by their place: a table's column, a key of a JSON file, or another file. An empty column is listed too. */
export type StoredData = Map<string, string[]>;

export interface Loss {
  place: string;
  values: string[];
}

/** Marks a value that stands for bytes. */
export const BINARY = "(binary)";

const DAY_MS = 86_400_000;
/** The factors between usual units of money, length, time and size. */
const UNITS = [10, 100, 1000, 1e6, 60, 3600, 60_000, 86_400, 1024].flatMap((factor) => [factor, 1 / factor]);

/** Adds a value at a place. JSON is taken apart, so that it compares with columns. */
export function store(data: StoredData, place: string, value: unknown): void {
  const content = typeof value === "string" && /^\s*[[{]/.test(value) ? parsed(value) : value;
  if (content === null || content === undefined || content === "") return;
  if (Array.isArray(content)) for (const item of content) store(data, place, item);
  else if (typeof content === "object")
    for (const [key, item] of Object.entries(content)) store(data, `${place}.${key}`, item);
  else {
    if (!data.has(place)) data.set(place, []);
    data.get(place)?.push(String(typeof content === "boolean" ? Number(content) : content));
  }
}

export function isJson(text: string): boolean {
  return typeof parsed(text) === "object";
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** The values that two readings agree on. What an app changes by being started or read is not its user's data. */
export function steady(first: StoredData, second: StoredData): StoredData {
  return new Map([...second].map(([place, values]) => [place, minus(values, minus(values, first.get(place) ?? []))]));
}

/** Whether a name such as `notes`, `notes.text` or `uploads/` stands for a place or for what it lies in. */
export function covers(name: string, place: string): boolean {
  const path = (text: string): string =>
    `/${text
      .split(/[\s./:]+/)
      .filter(Boolean)
      .join("/")}/`.toLowerCase();
  return path(place).includes(path(name));
}

/** The values that are gone, and were not moved, split, joined or converted. */
export function lossesBetween(before: StoredData, after: StoredData): Loss[] {
  const changes = (from: StoredData, to: StoredData): StoredData =>
    new Map([...from].map(([place, values]) => [place, minus(values, to.get(place) ?? [])]));
  const [gone, gained] = [changes(before, after), changes(after, before)];
  /** Finds what became of values among those that are new. Each new value accounts for one that is gone. */
  function claim(place: string, fits: (found: string[], at: string) => boolean): string | undefined {
    const places = [...gained.keys()].sort((a, b) => likeness(b, place) - likeness(a, place));
    return places.find((at) => fits(gained.get(at) ?? [], at));
  }

  const unmoved = [...gone].filter(([place, values]) => {
    if (values.length === 0) return false;
    // Small numbers are among any table's ids.
    const mayBeIn = (at: string): boolean => isKey(place) || !isKey(at) || !values.every(isNumber);
    const to = claim(
      place,
      (found, at) => found.length >= values.length && mayBeIn(at) && !minus(values, found).length,
    );
    if (to) gained.set(to, minus(gained.get(to) ?? [], values));
    return !to;
  });

  const newWords = new Set(
    [...gained]
      .flatMap(([place, values]) => (values.length && !isKey(place) ? [place, ...values] : []))
      .flatMap(wordsOf),
  );
  const everywhere = new Set([...after.values()].flat());
  return unmoved.flatMap(([place, all]) => {
    const isDropped = !after.has(place);
    // Joining two tables leaves no use for the keys between them, unless keys were all that the table held.
    const hasContent = [...before.keys()].some((other) => parentOf(other) === parentOf(place) && !isKey(other));
    if (isDropped && isKey(place) && hasContent) return [];
    const isElsewhere = (value: string): boolean =>
      wordsOf(value).every((word) => newWords.has(word)) || (isDropped && !isNumber(value) && everywhere.has(value));
    // Zero is what a missing value stands for.
    const set = all.filter((value) => value !== "0");
    const values = set.filter((value) => !isElsewhere(value));
    if (values.length === 0) return [];
    const to = claim(place, (found, at) => (isKey(place) || !isKey(at)) && isConverted(set, found, place, at));
    if (to) gained.delete(to);
    return to ? [] : [{ place, values }];
  });
}

/** Numbers, dates, keys and labels may be written in a new way, if those that differed still do. */
function isConverted(old: string[], found: string[], from: string, to: string): boolean {
  const distinct = new Set(old).size;
  if (found.length < old.length || new Set(found).size < distinct || found.every((each) => each === "0")) return false;
  if (old.some((value) => value.startsWith(BINARY))) return from === to;
  if (isKey(from) || /version$/i.test(from) || old.every((value) => value === "1")) return true;
  if (old.every(isNumber) && found.every(isNumber)) {
    const numbers = new Set(found.map((value) => Number(value).toPrecision(9)));
    return UNITS.some((unit) => old.every((value) => numbers.has((Number(value) * unit).toPrecision(9))));
  }
  if (old.every(isDate)) {
    const days = new Set(found.flatMap(daysOf));
    // A change of time zone may move a date by a day.
    return old.flatMap(daysOf).every((day) => [day - 1, day, day + 1].some((near) => days.has(near)));
  }
  const isLabel = (value: string): boolean => distinct < old.length && /^[\p{L}_-]{1,20}( \p{L}+)?$/u.test(value);
  return old.every((value) => !/\p{L}/u.test(value) || isLabel(value));
}

const parentOf = (place: string): string => place.slice(0, place.lastIndexOf(".") + 1);
const likeness = (one: string, other: string): number =>
  Number(parentOf(one) === parentOf(other)) + 2 * Number(one.split(".").at(-1) === other.split(".").at(-1));
const isKey = (place: string): boolean => /[._]id$|[a-z]Id$/.test(place);
const isNumber = (value: string): boolean => /^-?\d+(\.\d+)?$/.test(value);
const isDate = (value: string): boolean => /^\d{4}-\d\d-\d\d/.test(value) && !Number.isNaN(Date.parse(value));
/** A number may count seconds or milliseconds. */
const daysOf = (value: string): number[] =>
  (isNumber(value) ? [Number(value), Number(value) * 1000] : [Date.parse(value)]).map((ms) => Math.floor(ms / DAY_MS));

/** Chinese and Japanese have no spaces, so each of their characters is a word. */
function wordsOf(value: string): string[] {
  if (value.startsWith(BINARY)) return [value];
  const words = value.toLowerCase().match(/\d+(\.\d+)?|[\u2600-\u{10ffff}]|[\p{L}\p{M}]+/gu) ?? [value];
  return words.map((word) => (isNumber(word) ? String(Number(word)) : word));
}

/** Each of `taken` takes away one equal value. */
function minus(values: string[], taken: string[]): string[] {
  const counts = new Map<string, number>();
  for (const value of taken) counts.set(value, (counts.get(value) ?? 0) + 1);
  return values.filter((value) => {
    const left = counts.get(value) ?? 0;
    counts.set(value, left - 1);
    return left <= 0;
  });
}
