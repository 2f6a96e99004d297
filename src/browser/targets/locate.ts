// biome-ignore-all lint/performance/useDomNodeTextContent: text means what a user sees
import type { Locator, Page } from "playwright-core";
import { messageOf } from "../../domain/util/errors.ts";
import { clip, fold, quote, StepFailure } from "../failure.ts";
import { patiently } from "../patience.ts";
import type { BrowserSession } from "../session.ts";
import { framesOf, stretched } from "../settle.ts";
import { partsOf, selectorFor } from "./selectors.ts";

interface Matches {
  locator: Locator;
  count: number;
}

/** Which matches count: those that a person sees, those that one can point at, those that have a box, or all. */
type Presence = "seen" | "usable" | "laid out" | "any";

const namesOption = (target: string): boolean => /(^|[\s>=])option\b[^\s>]*$/.test(target);

/** The matches in the page itself, or else in the first iframe that has any. */
async function search(page: Page, target: string, presence: Presence, exact = false): Promise<Matches> {
  const selector = selectorFor(target, exact);
  // The options of a closed list have no box of their own.
  const isOption = namesOption(target);
  const isByWords = /^text\s*=/.test(partsOf(target).findLast((part) => !part.startsWith("nth=")) ?? "");
  for (const frame of framesOf(page)) {
    const all = presence === "any" || isOption ? frame.locator(selector) : frame.locator(selector).visible();
    const places = await all.evaluateAll(placesOf, { presence, isByWords }).catch((error) => {
      if (!/selector|engine|attribute|regular expression/i.test(messageOf(error))) {
        if (frame === page.mainFrame()) throw error;
        return [];
      }
      const reason = messageOf(error)
        .split("\n")[0]
        ?.replace(/^locator\.\w+: (Error: )?/, "");
      const forms = 'Write role=button[name="Add"], label=Email, text=Saved, row=Ann >> role=button, or CSS.';
      throw new StepFailure("check", `${quote(target)} is not a selector: ${clip(reason ?? "", 150)} ${forms}`);
    });
    const [place] = places.filter((each) => each !== undefined);
    if (place === undefined) continue;
    const count = places.filter((each) => each !== undefined).length;
    return { locator: count === 1 && places.length > 1 ? all.nth(place) : all, count };
  }
  return { locator: page.locator(selector), count: 0 };
}

/** Runs in the page. Gives each element's index, or nothing for one that does not count. */
function placesOf(elements: Element[], { presence, isByWords }: { presence: Presence; isByWords: boolean }) {
  const view = presence === "seen" || presence === "usable" ? window.__whetstone?.look() : undefined;
  return elements.map((element, index) => {
    if (!view || element instanceof HTMLOptionElement) return index;
    if (isByWords ? view.isLegible(element) : view.isSeen(element)) return index;
    return presence === "usable" && view.isUsable(element) ? index : undefined;
  });
}

export async function countVisible(page: Page, target: string): Promise<number> {
  return (await search(page, target, "seen")).count;
}

/** For a target that has no visible match. */
export async function countHidden(page: Page, target: string): Promise<number> {
  return (await search(page, target, "any")).count;
}

interface Leeway {
  /** It may be transparent or clipped away, if nothing that is seen matches. */
  orUnseen?: boolean;
  /** It may also have no box. */
  orHidden?: boolean;
}

/** The one element that a target means right now. */
export async function locate(page: Page, target: string, { orUnseen, orHidden }: Leeway = {}): Promise<Locator> {
  let presence: Presence = "seen";
  let found = await search(page, target, presence);
  if (found.count === 0) {
    const anywhere = await search(page, target, "any");
    if (anywhere.count === 0) throw new StepFailure("target", `Nothing matches ${target}.`, target);
    presence = orUnseen || orHidden ? "laid out" : "usable";
    found = await search(page, target, presence);
    if (found.count === 0 && orHidden) [presence, found] = ["any", anywhere];
    if (found.count === 0) throw new StepFailure("target", `${target} is in the page but not visible.`, target);
  }
  if (found.count === 1) return found.locator;
  const exact = await search(page, target, presence, true);
  if (exact.count === 1) return exact.locator;
  // The options of a closed list match too, and give way to one that shows.
  if (namesOption(target) && (await found.locator.visible().count()) === 1) return found.locator.visible();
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
export function awaitTarget(session: BrowserSession, target: string, options: Leeway = {}): Promise<Locator> {
  async function attempt(): Promise<Locator> {
    const page = await session.page();
    return locate(page, target, options).catch(async (error) => {
      if (!(error instanceof StepFailure && error.missing) || !(await hoverAround(page, target))) throw error;
      return locate(page, target, options);
    });
  }
  return patiently(session, attempt, { readsPage: true });
}

async function hoverAround(page: Page, target: string): Promise<boolean> {
  const { locator, count } = await search(page, target, "any");
  const container = partsOf(target).slice(0, -1).join(" >> ");
  if (count !== 1 && !container) return false;
  try {
    const around = count === 1 ? await nearestSeen(locator) : await locate(page, container);
    await around.hover({ force: true, timeout: stretched(2000) });
    return true;
  } catch {
    return false;
  }
}

/** Where the pointer must be for an element to show: on itself if it is only transparent, or else on what holds it. */
async function nearestSeen(element: Locator): Promise<Locator> {
  const isTransparent = await element.evaluate(
    (node) => node.checkVisibility({ visibilityProperty: true }) && !node.checkVisibility({ opacityProperty: true }),
  );
  if (isTransparent && (await element.isVisible())) return element;
  const ancestors = element.locator("xpath=ancestor::*").visible();
  const places = await ancestors.evaluateAll(placesOf, { presence: "seen" as const, isByWords: false });
  return ancestors.nth(places.findLast((place) => place !== undefined) ?? -1);
}
