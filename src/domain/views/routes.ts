import { wholeCharacters } from "../util/text.ts";

// Every view of a run has an address. It is the fragment of a report's URL: `report.html#/criteria/F1.2/3`.

/** The report that every run leaves in its folder. */
export const REPORT_FILE = "report.html";

/** As the number of a transcript's entry: whichever is the last, also as more are added. */
export const LATEST = -1;

/** A conversation or a document as one file's name or one part of an address: `round-1/qa` is `round-1.qa`. */
export const flatName = (name: string): string => name.replaceAll("/", ".");

const at = (...parts: (string | number | undefined)[]): string =>
  `/${parts.flatMap((part) => (part === undefined ? [] : encodeURIComponent(part))).join("/")}`;

/** An address with what its view is to show or mark. */
export const withOption = (address: string, name: "show" | "find", value: string): string =>
  value ? `${address}?${name}=${encodeURIComponent(wholeCharacters(value))}` : address;

export const addressOf = {
  overview: (): string => at(),
  /** With no round, the criterion as it stands in the workspace. */
  criterion: (id?: string, round?: number): string => at("criteria", id, round),
  finding: (id?: string): string => at("findings", id),
  round: (number?: number): string => at("rounds", number),
  comparison: (first: number, second: number): string => at("compare", first, second),
  /** Round 0 is what there was before the first. */
  changes: (from?: number, to?: number): string => at("changes", from, to),
  document: (name?: string): string => at("documents", name && flatName(name)),
  /** A conversation is named like its step, such as `round-1/qa/batch-1`. Its entries count from 1. */
  transcript: (conversation?: string, entry?: number): string =>
    at("transcripts", conversation && flatName(conversation), entry),
  plan: (): string => at("plan"),
  search: (text: string): string => at("search", wholeCharacters(text)),
};

/** A link into the report of the run in `runDir`, which may be relative or a `file:` URL. */
export const reportLink = (runDir: string, address: string): string => `${runDir}/${REPORT_FILE}#${address}`;
