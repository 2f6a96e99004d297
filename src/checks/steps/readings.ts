import { pathOf } from "../../browser/engine/origins.ts";
import { fold, quote, StepFailure } from "../../browser/failure.ts";
import { valuesOf } from "../../browser/injected/widgets.ts";
import { patiently } from "../../browser/patience.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { framesOf } from "../../browser/settle.ts";
import { evaluateOn } from "../../browser/targets/evaluate.ts";
import { countVisible, locate } from "../../browser/targets/locate.ts";
import type { Action } from "../../domain/checks/steps.ts";
import { search, valueAt } from "./compare.ts";
import { type Box, boxOf } from "./pointer.ts";

interface Where {
  target?: string | undefined;
  name?: string | undefined;
  of?: keyof Box | undefined;
  at?: string | undefined;
}

function given<T>(value: T | undefined, field: string): T {
  if (value === undefined) throw new StepFailure("check", `This step needs \`${field}\`.`);
  return value;
}

export async function elementOf(session: BrowserSession, { target }: Where, orHidden = false) {
  return locate(await session.page(), given(target, "target"), { orUnseen: true, orHidden });
}

export function lastAnswer({ answer }: BrowserSession): { status: number; body: string } {
  if (!answer) throw new StepFailure("check", "No `api` step came before this one.");
  return answer;
}

/** The element's box, measured from the corner of the page and not of the screen. */
export async function pageBox(session: BrowserSession, where: Where): Promise<Box> {
  const element = await elementOf(session, where);
  const box = await boxOf(element);
  const [x = 0, y = 0] = await element.page().evaluate(() => [scrollX, scrollY]);
  return { ...box, x: box.x + x, y: box.y + y };
}

/** What expectations compare and `capture` stores. Each looks once. */
export const read = {
  async text(session: BrowserSession, where: Where): Promise<string> {
    // An empty element has no box, yet its text is worth reading; any other hidden one shows nothing.
    const text = await evaluateOn(await elementOf(session, where, true), (node) => {
      const isShown =
        node.checkVisibility({ visibilityProperty: true }) || getComputedStyle(node).display === "contents";
      if (!isShown) return "";
      const view = window.__whetstone?.look();
      if (node.matches("select, input, textarea")) {
        if (view && !view.isSeen(node)) return "";
        return node instanceof HTMLSelectElement
          ? (node.selectedOptions[0]?.label ?? "")
          : (node as HTMLInputElement).value;
      }
      // biome-ignore lint/performance/useDomNodeTextContent: text means what a user sees
      return view?.textOf(node) ?? node.innerText ?? node.textContent ?? "";
    });
    return fold(text);
  },
  async value(session: BrowserSession, where: Where): Promise<string> {
    return (await evaluateOn(await elementOf(session, where), valuesOf))[0] ?? "";
  },
  async count(session: BrowserSession, { target }: Where): Promise<number> {
    return countVisible(await session.page(), given(target, "target"));
  },
  async attribute(session: BrowserSession, where: Where): Promise<string | null> {
    return (await elementOf(session, where, true)).getAttribute(given(where.name, "name"));
  },
  async style(session: BrowserSession, where: Where): Promise<string> {
    const property = given(where.name, "name").replace(/(?<!^--.*)[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    const element = await elementOf(session, where);
    return element.evaluate((node, name) => getComputedStyle(node).getPropertyValue(name), property);
  },
  async box(session: BrowserSession, where: Where): Promise<number> {
    return Math.round((await pageBox(session, where))[given(where.of, "of")]);
  },
  async url(session: BrowserSession): Promise<string> {
    return pathOf(session.app.url, (await session.page()).url());
  },
  async json(session: BrowserSession, { at }: Where): Promise<unknown> {
    const { status, body } = lastAnswer(session);
    try {
      return valueAt(JSON.parse(body), at);
    } catch {
      throw new StepFailure("expectation", `Expected JSON, but the answer was ${status} ${quote(body)}.`);
    }
  },
  async clipboard(session: BrowserSession): Promise<string> {
    const frames = framesOf(await session.page());
    const copies = await Promise.all(frames.map((frame) => frame.evaluate(() => window.__whetstone?.clipboard.read())));
    return copies.find(Boolean) ?? "";
  },
};

export function capture(session: BrowserSession, step: Extract<Action, { do: "capture" }>): Promise<void> {
  const implied = step.of ? "box" : step.name ? "attribute" : step.target ? "text" : "json";
  return patiently(session, async () => {
    const value = await read[step.from ?? implied](session, step);
    const text = typeof value === "string" ? value : JSON.stringify(value ?? undefined);
    const found = text !== undefined && step.matches ? search(step.matches, text) : [text];
    const kept = found?.[1] ?? found?.[0];
    if (kept === undefined) throw new StepFailure("target", `There is nothing to capture in ${quote(value)}.`);
    session.values.set(step.as, kept);
  });
}
