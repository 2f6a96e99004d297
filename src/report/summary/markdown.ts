import { dollars } from "../../domain/state/spend.ts";
import { addCost, NO_COST, type StepCost } from "../../domain/state/step-costs.ts";
import { duration } from "../../domain/util/text.ts";
import { bullets, paragraphs } from "../../domain/views/documents.ts";
import type { Item } from "../../domain/views/overview.ts";
import type { Phase } from "../../domain/views/phases.ts";
import { fenced, inline } from "../markdown-escape.ts";
import type { Digest } from "./digest.ts";

/** GitHub refuses a comment of over 65,536 characters. The rest is room for headings and for what the user adds. */
const MOST_BYTES = 60_000;
const MOST_PHASES = 60;

const MARKS: Record<Item["tone"], string> = {
  good: "✅",
  bad: "❌",
  open: "❓",
  opinion: "💬",
  warning: "⚠️",
  chosen: "⭐",
  plain: "",
};
const OUTCOME_MARKS = { passed: "✅", failed: "❌", built: "📦", paused: "⏸️", running: "⏳" };

type Section = Digest["sections"][number];

const isGoodNews = ({ items }: Section): boolean => items.every(({ tone }) => tone === "good");
const bytesIn = (text: string): number => Buffer.byteLength(text);

/** A report for a pull request: what needs a look comes first, and it always fits in one comment. */
export function markdownReport({ title, outcome, reason, facts, sections, phases }: Digest): string {
  const head = paragraphs(
    `## ${OUTCOME_MARKS[outcome]} ${inline(title, 120)}: ${outcome}`,
    inline(reason, 1000),
    bullets(facts.map((fact) => inline(fact, 300))),
  );
  const table = phases && `### Time and cost\n\n${phaseTable(phases)}`;
  let room = MOST_BYTES - bytesIn(head) - bytesIn(table ?? "");
  const ordered = sections.toSorted((first, second) => Number(isGoodNews(first)) - Number(isGoodNews(second)));
  const bodies = ordered.map((section) => {
    const text = sectionWithin(section, room);
    room -= bytesIn(text);
    return text;
  });
  return `${paragraphs(head, ...bodies, table)}\n`;
}

/** Details give way before any item does. The heading and the count are always there. */
function sectionWithin(section: Section, room: number): string {
  const { title, items } = section;
  const brief = items.map(({ tone, text }) => `${MARKS[tone]} ${inline(text, 400)}`.trim());
  let spare = room - bytesIn(bullets(brief));
  const lines: string[] = [];
  let left = room;
  for (const [index, { detail }] of items.entries()) {
    const [short, long] = [bullets([brief[index] ?? ""]), bullets([`${brief[index]}${detailText(detail)}`])];
    const extra = bytesIn(long) - bytesIn(short);
    const line = extra <= spare ? long : short;
    if (line === long) spare -= extra;
    left -= bytesIn(line) + 1;
    if (left < -1) break;
    lines.push(line);
  }
  const omitted = items.length - lines.length;
  const list = paragraphs(
    lines.join("\n"),
    omitted > 0 && `${omitted} more did not fit. The HTML report has them all.`,
  );
  const heading = `${title} (${items.length})`;
  return isGoodNews(section)
    ? paragraphs(`<details><summary>${heading}</summary>`, list, "</details>")
    : paragraphs(`### ${heading}`, list);
}

function detailText(detail = ""): string {
  if (detail.trim().includes("\n")) return `\n${fenced(detail, 2000)}`;
  const line = inline(detail, 600);
  return line && `\\\n${line}`;
}

function phaseTable(phases: Phase[]): string {
  const sum = (stepCosts: StepCost[]): StepCost => stepCosts.reduce(addCost, NO_COST);
  const row = (title: string, { activeMs, waitedMs, usd }: StepCost): string =>
    `| ${title} | ${duration(activeMs)}${waitedMs >= 1000 ? ` (${duration(waitedMs)} waiting)` : ""} | ${dollars(usd)} |`;
  const rest = phases.slice(MOST_PHASES);
  return [
    "| Phase | Time | Cost |",
    "| --- | --: | --: |",
    ...phases.slice(0, MOST_PHASES).map((phase) => row(inline(phase.title, 60), phase)),
    ...(rest.length > 0 ? [row(`${rest.length} more`, sum(rest))] : []),
    row("**Total**", sum(phases)),
  ].join("\n");
}
