// A step as one line, such as `fill label=Name | Ann`. A model writes a check this way in less than half the tokens.
import { isEqual } from "ohash";
import { parse } from "yaml";
import { z } from "zod";
import { Check } from "./check.ts";
import { isAction, KINDS, type Step, Steps } from "./steps.ts";

/** The fields that are given by their place, where that is not simply a step's `target`. */
const PLACED: Record<string, string[]> = {
  goto: ["path"],
  fill: ["target", "value"],
  select: ["target", "value"],
  type: ["value"],
  press: ["key"],
  hold: ["key"],
  drag: ["target", "to"],
  draw: ["target", "points"],
  swipe: ["target", "by"],
  upload: ["target", "name"],
  open: ["download"],
  resize: ["width"],
  tab: ["name"],
  user: ["name"],
  microphone: ["hz"],
  clock: ["advance"],
  wait: ["ms"],
  capture: ["as", "target"],
  api: ["path"],
  intercept: ["path"],
  model: ["replies"],
  "?text": ["target", "contains"],
  "?value": ["target", "equals"],
  "?count": ["target", "equals"],
  "?attribute": ["target", "name"],
  "?style": ["target", "name"],
  "?box": ["target", "of"],
  "?url": ["contains"],
  "?status": ["equals"],
  "?json": ["at", "equals"],
  "?sql": ["query", "equals"],
  "?download": ["name", "contains"],
  "?clipboard": ["contains"],
  "?dialog": ["contains"],
  "?mail": ["contains"],
  "?pixel": ["target", "at", "color"],
};
const COMPARISONS = ["equals", "contains", "matches", "above", "below"];

const LINE = /^\s*(!|\?not |\?|)\s*(\S*)\s*(.*?)\s*$/s;
const SEPARATOR = /(?:^| )\|(?: |$)/;
const LITERAL = /^([[{].*[\]}]|-?\d+(\.\d+)?|true|false|null)$/s;
const QUOTED = /^"(?:[^"\\]|\\["\\nt])*"$/;

const placedIn = (name: string, kind: z.ZodObject): string[] =>
  PLACED[name] ?? ("target" in kind.shape ? ["target"] : []);

/** The object that a line stands for. `Steps` says what is wrong with it, if anything. */
function stepIn(line: string): Record<string, unknown> {
  const [, sign = "", name = "", rest = ""] = LINE.exec(line) ?? [];
  const verb = sign.startsWith("?") || (!KINDS.do.has(name) && KINDS.expect.has(name)) ? "expect" : "do";
  const step: Record<string, unknown> = { [verb]: name };
  const kind = KINDS[verb].get(name);
  if (!kind) return step;

  const placed = [...placedIn(verb === "do" ? name : `?${name}`, kind)];
  const unnamed: string[] = [];
  for (const [index, part] of (rest ? rest.split(SEPARATOR) : []).entries()) {
    const [, field = "", value = ""] = /^\s*(\w+)=(.*)$/s.exec(part) ?? [];
    const isTarget = index === 0 && ["text", "button"].includes(field);
    if (Object.hasOwn(kind.shape, field) && field !== verb && !isTarget) step[field] = valueIn(value, field, kind);
    else unnamed.push(part);
  }
  const isCompared = COMPARISONS.some((field) => field in step);
  if (name === "text" && unnamed.length === 1 && !isCompared) placed.shift();
  const open = placed.filter((field) => !(field in step));
  for (const [index, part] of unnamed.entries()) {
    const field = open[index];
    step[field ?? part.trim()] = field ? valueIn(part, field, kind) : true;
  }
  return { ...step, ...(sign === "!" && { proves: true }), ...(sign === "?not " && { not: true }) };
}

/** Text stays as it was typed, even where it looks like a number or a list. */
function valueIn(part: string, field: string, kind: z.ZodObject): unknown {
  const text = part.trim();
  if (QUOTED.test(text) && !["target", "to"].includes(field)) return parse(text);
  if (!LITERAL.test(text)) return text;
  try {
    const value: unknown = parse(text, { logLevel: "error" });
    const schema = kind.shape[field] as z.ZodType;
    const typed = schema.safeParse(value);
    return schema.safeParse(text).success && (!typed.success || typeof typed.data === "string") ? text : value;
  } catch {
    return text;
  }
}

const withLinesRead = (steps: unknown): unknown =>
  Array.isArray(steps) ? steps.map((step) => (typeof step === "string" ? stepIn(step) : step)) : steps;

/** Steps as a model sends them: each a line or an object. */
export const TypedSteps = z.preprocess(withLinesRead, Steps);
/** The same for a check or a set-up, which needs at least one. */
export const TypedCheckSteps = z.preprocess(withLinesRead, Check.shape.steps);

/** A step as a line, or as JSON where no line would be read back as the same step. */
export function lineOf(step: Step): string {
  const { do: action, expect, proves, not, ...fields }: Record<string, unknown> = step;
  const name = isAction(step) ? String(action) : `?${expect}`;
  const kind = isAction(step) ? KINDS.do.get(action) : KINDS.expect.get(expect);
  const placed = kind ? placedIn(name, kind) : [];
  const firstGap = placed.findIndex((field) => fields[field] === undefined);
  const unnamed = firstGap < 0 ? placed : placed.slice(0, firstGap);
  const spell = (value: unknown): string =>
    typeof value === "string" && /^\S(.*\S)?$/.test(value) ? value : JSON.stringify(value);
  const parts = [
    ...unnamed.map((field) => spell(fields[field])),
    ...Object.entries(fields).flatMap(([field, value]) =>
      unnamed.includes(field) || value === undefined ? [] : `${field}=${spell(value)}`,
    ),
  ];
  if (name === "?text" && parts.length === 2 && fields.target === "body") parts.shift();
  const line = `${proves ? "!" : ""}${not ? name.replace("?", "?not ") : name} ${parts.join(" | ")}`.trim();
  return isEqual(TypedSteps.safeParse([line]).data, [step]) ? line : JSON.stringify(step);
}
