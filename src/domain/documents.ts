import { closest } from "fastest-levenshtein";
import { LineCounter, parseDocument } from "yaml";
import { z } from "zod";
import { UsageError } from "./errors.ts";

/** Parses YAML or JSON that a person or a role wrote. Each problem is reported with its file, line and cause. */
export function parseYaml<Schema extends z.ZodType>(text: string, schema: Schema, file: string): z.output<Schema> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  const [syntaxError] = document.errors;
  if (syntaxError) throw new UsageError(`${at(syntaxError.pos[0])}: ${syntaxError.message}`);

  const offsetOf = (path: PropertyKey[]): number => {
    const node = document.getIn(path, true) as { range?: number[] } | undefined;
    return node?.range?.[0] ?? (path.length > 0 ? offsetOf(path.slice(0, -1)) : 0);
  };
  let value: unknown;
  try {
    // A key with nothing under it, as when its lines are commented out, counts as left out.
    value = document.toJS({ reviver: (_key, each) => each ?? undefined }) ?? {};
  } catch (error) {
    throw new UsageError(`${file}: ${(error as Error).message}`);
  }
  const parsed = schema.safeParse(value, { error: listKnownKeys });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => {
    const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    return `${at(offsetOf(path))}: ${describeIssue(issue)}`;
  });
  throw new UsageError(problems.join("\n"));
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
