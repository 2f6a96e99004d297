// biome-ignore-all lint/performance/useDomNodeTextContent: text means what a user sees
import { setTimeout as sleep } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
import { messageOf } from "../../domain/util/errors.ts";
import { clip, fold, quote, StepFailure } from "../failure.ts";
import type { BrowserSession } from "../session.ts";
import { CALM, framesOf, stretched } from "../settle.ts";
import { partsOf, selectorFor } from "./selectors.ts";

interface Matches {
  locator: Locator;
  count: number;
}

/** The matches in the page itself, or else in the first iframe that has any. */
async function search(page: Page, target: string, { hidden = false, exact = false } = {}): Promise<Matches> {
  const selector = selectorFor(target, exact);
  // The options of a closed list have no box of their own.
  const isOption = /(^|[\s>=])option\b[^\s>]*$/.test(target);
  for (const frame of framesOf(page)) {
    const locator = hidden || isOption ? frame.locator(selector) : frame.locator(selector).visible();
    const count = await locator.count().catch((error) => {
      if (!/selector|engine|attribute|regular expression/i.test(messageOf(error))) {
        if (frame === page.mainFrame()) throw error;
        return 0;
      }
      const reason = messageOf(error)
        .split("\n")[0]
        ?.replace(/^locator\.count: (Error: )?/, "");
      const forms = 'Write role=button[name="Add"], label=Email, text=Saved, row=Ann >> role=button, or CSS.';
      throw new StepFailure("check", `${quote(target)} is not a selector: ${clip(reason ?? "", 150)} ${forms}`);
    });
    if (count > 0) return { locator, count };
  }
  return { locator: page.locator(selector), count: 0 };
}

export async function countVisible(page: Page, target: string): Promise<number> {
  return (await search(page, target)).count;
}

/** The one element that a target means right now. */
export async function locate(page: Page, target: string, { orHidden = false } = {}): Promise<Locator> {
  let hidden = false;
  let found = await search(page, target);
  if (found.count === 0) {
    hidden = true;
    found = await search(page, target, { hidden });
    if (found.count === 0) throw new StepFailure("target", `Nothing matches ${target}.`, target);
    if (!orHidden) throw new StepFailure("target", `${target} is in the page but not visible.`, target);
  }
  if (found.count === 1) return found.locator;
  const exact = await search(page, target, { hidden, exact: true });
  if (exact.count === 1) return exact.locator;
  const descriptions = await found.locator.evaluateAll((elements) =>
    elements.slice(0, 4).map((element) => {
      const name = element.id ? `#${element.id}` : [element.localName, ...element.classList].slice(0, 3).join(".");
      return { name, text: ((element.closest("li, tr") ?? element) as HTMLElement).innerText ?? "" };
    }),
  );
  const places = descriptions
    .map(({ name, text }) => (fold(text) ? `${name} (${clip(fold(text), 50)})` : name))
    .join(", ");
  const ways = `Put \`row=TEXT >> \` or a container before it, or \` >> nth=0\` after it.`;
  throw new StepFailure("target", `${target} matches ${found.count} elements: ${places}. ${ways}`);
}

/** Waits for the element to act on. A control that shows only under the pointer gets the pointer first. */
export function awaitTarget(
  session: BrowserSession,
  target: string,
  options: { orHidden?: boolean } = {},
): Promise<Locator> {
  return patiently(session, async () => {
    const page = await session.page();
    return locate(page, target, options).catch(async (error) => {
      if (!(error instanceof StepFailure && error.missing) || !(await hoverAround(page, target))) throw error;
      return locate(page, target, options);
    });
  });
}

async function hoverAround(page: Page, target: string): Promise<boolean> {
  const { locator, count } = await search(page, target, { hidden: true });
  const container = partsOf(target).slice(0, -1).join(" >> ");
  if (count !== 1 && !container) return false;
  try {
    const around = count === 1 ? locator.locator("xpath=ancestor::*").visible().last() : await locate(page, container);
    await around.hover({ timeout: stretched(2000) });
    return true;
  } catch {
    return false;
  }
}

/** Tries until the attempt stops failing. Once patience is out, the page gets to settle and has one last chance. */
export async function patiently<T>(session: BrowserSession, attempt: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + session.patienceMs;
  for (let pause = 20; Date.now() < deadline; pause = Math.min(pause * 2, 250)) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof StepFailure && !["target", "expectation"].includes(error.blame)) throw error;
      if (!(error instanceof StepFailure)) await session.assertAlive();
    }
    await sleep(pause);
  }
  await session.settle(CALM.step);
  return attempt();
}
