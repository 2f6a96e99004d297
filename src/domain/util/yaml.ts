import { closest } from "fastest-levenshtein";
import { type Document, isNode, isScalar, LineCounter, parseAllDocuments, visit } from "yaml";
import { z } from "zod";
import { messageOf, UsageError } from "./errors.ts";

/** A part of a file, which knows the line of each thing in it. */
export interface Source {
  value: unknown;
  /** `file:line` of what lies at a path, or else of the nearest thing that holds it. */
  place(path: readonly PropertyKey[]): string;
}

/** What pasting and typing leave in a line, which the parser's own message does not name. */
const SLIPS: [RegExp, string][] = [
  [/^```/, "Remove the ``` lines around it."],
  [/^\s*\/\//, "Start a comment with #, not //."],
  [/^ *\t/, "Indent with spaces."],
  [/^[^:]*：/, "Use a plain colon and a space after a name, not ：."],
  [/(^ *|:)[\u00a0\u3000]/, "The line has a no-break or full-width space. Type a plain one in its place."],
];

/** The documents of a YAML or JSON file that are not empty. `adjust` may change each before it becomes data. */
export function sourcesIn(text: string, file: string, adjust?: (document: Document) => void): Source[] {
  const lineCounter = new LineCounter();
  const at = (offset = 0): string => `${file}:${lineCounter.linePos(offset).line}`;
  const invalid = (offset: number, cause: string): UsageError => {
    // The line may hold a secret, so the error does not quote it.
    const line = text.split("\n")[lineCounter.linePos(offset).line - 1] ?? "";
    const advice = SLIPS.find(([sign]) => sign.test(line))?.[1] ?? "Quote text that holds any of # : , [ ] { }";
    return new UsageError(`${at(offset)}: not valid YAML or JSON. ${cause}. ${advice}`);
  };
  return parseAllDocuments(text, { lineCounter, prettyErrors: false }).flatMap((document) => {
    const [error] = document.errors;
    if (error) {
      throw invalid(error.pos[0], error.message);
    }
    if (isScalar(document.contents) && document.contents.value !== null) {
      throw invalid(document.contents.range[0], "It holds no `name: value` lines");
    }
    adjust?.(document);
    const place: Source["place"] = (path) => {
      const nodes = path.map((_, dropped) => document.getIn(path.slice(0, path.length - dropped), true));
      return at([...nodes, document.contents].find(isNode)?.range?.[0]);
    };
    try {
      const value: unknown = document.toJS();
      return value === null ? [] : { value, place };
    } catch (error) {
      throw new UsageError(`${file}: ${messageOf(error)}`);
    }
  });
}

/** Parses YAML or JSON that a person or a role wrote. Each problem is reported with its file, line and cause. */
export function parseYaml<Schema extends z.ZodType>(text: string, schema: Schema, file: string): z.output<Schema> {
  const [source = { value: {}, place: () => `${file}:1` }, second] = sourcesIn(text, file, dropEmptyKeys);
  if (second) throw new UsageError(`${second.place([])}: a second document begins. Remove the --- above it.`);
  const parsed = schema.safeParse(source.value, { error: listKnownKeys });
  if (parsed.success) return parsed.data;
  throw new UsageError(
    parsed.error.issues.map((issue) => `${placeOf(issue, source)}: ${describeIssue(issue)}`).join("\n"),
  );
}

/** A key with nothing under it, as when its lines are commented out, counts as left out. */
function dropEmptyKeys(document: Document): void {
  visit(document, {
    Pair: (_, { value }) => ((isScalar(value) ? value.value : value) === null ? visit.REMOVE : undefined),
  });
}

export function placeOf(issue: z.core.$ZodIssue, source: Source): string {
  return source.place(issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path);
}

export function describeIssue({ path, message }: z.core.$ZodIssue): string {
  return path.length > 0 ? `${path.map(String).join(".")}: ${message}` : message;
}

function listKnownKeys(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "unrecognized_keys" || !(issue.inst instanceof z.ZodObject)) return undefined;
  const [unknown = ""] = issue.keys;
  const known = Object.keys(issue.inst.shape);
  return `"${unknown}" is not known here. Did you mean "${closest(unknown, known)}"? Known: ${known.join(", ")}.`;
}
