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

/** The documents of a YAML or JSON file that are not empty. `adjust` may change each before it becomes data. */
export function sourcesIn(text: string, file: string, adjust?: (document: Document) => void): Source[] {
  const lineCounter = new LineCounter();
  const at = (offset = 0): string => `${file}:${lineCounter.linePos(offset).line}`;
  return parseAllDocuments(text, { lineCounter, prettyErrors: false }).flatMap((document) => {
    const [error] = document.errors;
    if (error) {
      // The line may hold a secret, so the error does not quote it.
      const advice = error.code === "TAB_AS_INDENT" ? "Use spaces" : "Quote text that holds any of # : , [ ] { }";
      throw new UsageError(`${at(error.pos[0])}: not valid YAML or JSON. ${error.message}. ${advice}`);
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
