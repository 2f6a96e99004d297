import type { z } from "zod";
import { Refusal, type Tool } from "../../domain/ports/tool.ts";
import { describeIssue } from "../../domain/util/yaml.ts";

const MOST_ISSUES = 12;

/** A call whose input does not fit its tool. */
export class MalformedCall extends Refusal {
  /** A line for each thing that is wrong. */
  readonly problems: string;

  constructor(tool: string, { issues }: z.ZodError) {
    const problems = issues
      .slice(0, MOST_ISSUES)
      .map((issue) => `- ${describeIssue(issue)}`)
      .join("\n");
    super(`Nothing was done. Correct this and call ${tool} again:\n${problems}`);
    this.problems = problems;
  }
}

export function parseInput(tool: Pick<Tool, "name" | "input">, input: Record<string, unknown>): unknown {
  const first = tool.input.safeParse(input);
  if (first.success) return first.data;
  // Models sometimes send a list or an object as JSON text.
  const rejected = new Set(first.error.issues.map(({ path }) => path[0]));
  const entries = Object.entries(input).map(([key, value]) => [key, rejected.has(key) ? fromJsonText(value) : value]);
  const second = tool.input.safeParse(Object.fromEntries(entries));
  if (second.success) return second.data;
  throw new MalformedCall(tool.name, second.error);
}

function fromJsonText(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}
