import { quote, StepFailure } from "../../browser/failure.ts";
import { type PixelFacts, studyPixels } from "../../browser/injected/pixels.ts";
import type { BrowserSession } from "../../browser/session.ts";
import type { Expectation, Point } from "../../domain/checks/steps.ts";
import type { Observation } from "./observation.ts";
import { boxOf, pixelsOf, reach } from "./pointer.ts";
import { elementOf, pageBox } from "./readings.ts";

type Of<Name> = Extract<Expectation, { expect: Name }>;
type Relative = Of<"changed" | "unchanged" | "moved">;
type Region = readonly [...Point, ...Point];

/** How things stood before an action, for an expectation that speaks of a change. */
export interface VisualSnapshot {
  picture?: string;
  place?: { x: number; y: number };
}

export const isRelative = (step: Expectation): step is Relative =>
  ["changed", "unchanged", "moved"].includes(step.expect);

async function photograph(
  session: BrowserSession,
  target: string,
  region: Region = [0, 0, "100%", "100%"],
): Promise<string> {
  const element = await elementOf(session, { target });
  const [left, top, wide, high] = region;
  await reach(element, wide === 1 ? [left, top] : undefined);
  const box = await boxOf(element);
  const [x, y] = [pixelsOf(left, box.width), pixelsOf(top, box.height)];
  if (x < 0 || y < 0 || x >= box.width || y >= box.height) {
    throw new StepFailure(
      "target",
      `[${left}, ${top}] lies outside ${target}, which is ${box.width} by ${box.height}.`,
    );
  }
  const width = Math.max(1, Math.min(pixelsOf(wide, box.width), box.width - x));
  const height = Math.max(1, Math.min(pixelsOf(high, box.height), box.height - y));
  // An element at a fractional place is painted at the nearest whole pixel.
  const clip = { x: Math.round(box.x) + Math.floor(x), y: Math.round(box.y) + Math.floor(y), width, height };
  return (await element.page().screenshot({ clip })).toString("base64");
}

async function study(session: BrowserSession, input: Parameters<typeof studyPixels>[0]): Promise<PixelFacts> {
  const facts = await (await session.page()).evaluate(studyPixels, input);
  if (input.color !== undefined && !facts.match)
    throw new StepFailure("check", `${quote(input.color)} is not a CSS colour.`);
  return facts;
}

async function placeOf(session: BrowserSession, { target, color }: Of<"moved">): Promise<{ x: number; y: number }> {
  if (color === undefined) return pageBox(session, { target });
  const { match } = await study(session, { picture: await photograph(session, target), color });
  if (!match?.count) throw new StepFailure("target", `Nothing in ${target} has the colour ${color}.`);
  return match;
}

export async function snapshotFor(session: BrowserSession, step: Relative): Promise<VisualSnapshot> {
  if (step.expect === "moved") return { place: await placeOf(session, step) };
  return { picture: await photograph(session, step.target, step.region) };
}

function noBaseline(): never {
  throw new StepFailure("check", "This compares with how things stood before an action. Put it directly after one.");
}

export async function pixel(session: BrowserSession, { target, at, color }: Of<"pixel">): Promise<Observation> {
  const { first, match } = await study(session, { picture: await photograph(session, target, [...at, 1, 1]), color });
  return { holds: Boolean(match?.count), wanted: `${color} at [${at.join(", ")}] of ${target}`, seen: first };
}

export async function changed(
  session: BrowserSession,
  step: Of<"changed" | "unchanged">,
  before?: VisualSnapshot,
): Promise<Observation> {
  const earlier = before?.picture ?? noBaseline();
  const picture = await photograph(session, step.target, step.region);
  const count = picture === earlier ? 0 : (await study(session, { picture, earlier })).changed;
  const place = step.region ? `[${step.region.join(", ")}] of ${step.target}` : step.target;
  return {
    holds: count > 0 === (step.expect === "changed"),
    wanted: `${place} ${step.expect}`,
    seen: `${count} changed pixels`,
  };
}

export async function moved(session: BrowserSession, step: Of<"moved">, before?: VisualSnapshot): Promise<Observation> {
  const from = before?.place ?? noBaseline();
  const to = await placeOf(session, step);
  const [right, down] = [to.x - from.x, to.y - from.y];
  const { direction, atLeast = 3 } = step;
  const distance = direction ? { right, down, left: -right, up: -down }[direction] : Math.hypot(right, down);
  return {
    holds: distance >= atLeast,
    wanted: `${step.color ? `the ${step.color} shape in ` : ""}${step.target} moved ${atLeast} px or more ${direction ?? "any way"}`,
    seen: `a move of ${Math.round(right)} px right and ${Math.round(down)} px down`,
  };
}
