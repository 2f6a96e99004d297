import type { Locator } from "playwright-core";
import { fold, quote, StepFailure } from "../../browser/failure.ts";
import { valuesOf } from "../../browser/injected/widgets.ts";
import { patiently } from "../../browser/patience.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { CALM } from "../../browser/settle.ts";
import { evaluateOn } from "../../browser/targets/evaluate.ts";
import { awaitTarget } from "../../browser/targets/locate.ts";
import type { Action } from "../../domain/checks/steps.ts";
import { typeText } from "./keyboard.ts";
import { boxOf, clickOn } from "./pointer.ts";

type Entry = Extract<Action, { do: "fill" | "select" }>;

const EDITABLE = 'input:not([type=hidden]), textarea, [contenteditable]:not([contenteditable="false"])';
const CHOICES = ["option", "menuitemradio", "menuitem", "radio", "treeitem"];
const MOST_KEYS = 1000;

/** `native` for what Playwright can fill, `select` for a native list, or else the element's role. */
const kindOf = (element: Locator): Promise<string> =>
  evaluateOn(element, (node) => {
    const field = node.closest("label")?.control ?? node;
    if (node.role === "switch") return "switch";
    if (node instanceof HTMLSelectElement) return "select";
    return field.matches("input, textarea") || node.isContentEditable ? "native" : (node.role ?? "");
  });

/** Gives a field or an ARIA widget a value, by the means that a person has. */
export async function fill(session: BrowserSession, step: Entry): Promise<void> {
  const element = await awaitTarget(session, step.target);
  const kind = await kindOf(element);
  if (kind === "native") return element.fill(step.value);
  if (["select", "listbox", "radiogroup"].includes(kind)) return select(session, step);
  if (["switch", "checkbox"].includes(kind)) return toggle(element, step);
  const inner = element.locator(EDITABLE).visible();
  if ((await inner.count()) === 1) return inner.fill(step.value);
  if (["slider", "spinbutton"].includes(kind)) return adjust(session, element, step);
  if (kind === "combobox") return select(session, step);
  if (!["textbox", "searchbox"].includes(kind)) return element.fill(step.value);
  await clickOn(element);
  const { keyboard } = element.page();
  const [held = ""] = await element.evaluate(valuesOf);
  await keyboard.press("End");
  for (const _ of held.slice(0, MOST_KEYS)) await keyboard.press("Backspace");
  await typeText(element.page(), step.value);
}

async function toggle(element: Locator, { target, value }: Entry): Promise<void> {
  if (!/^(true|on|false|off)$/i.test(value)) {
    throw new StepFailure("check", `${target} is on or off, so it cannot be ${quote(value)}.`);
  }
  if ((await element.isChecked()) !== /^(true|on)$/i.test(value)) await clickOn(element);
}

/** Moves a slider or a spin button with its keys, or else with a click on its track. */
async function adjust(session: BrowserSession, element: Locator, { target, value }: Entry): Promise<void> {
  const wanted = Number(value.trim() || Number.NaN);
  if (Number.isNaN(wanted)) throw new StepFailure("check", `${target} takes a number, not ${quote(value)}.`);
  const read = async (): Promise<number> => Number.parseFloat((await element.evaluate(valuesOf))[0] ?? "");
  const isThere = (at: number): boolean => Math.abs(at - wanted) < 1e-9;
  const { keyboard, mouse } = element.page();
  await element.focus();
  let at = await read();
  let presses = 0;
  for (const [less, more] of [
    ["PageDown", "PageUp"],
    ["ArrowDown", "ArrowUp"],
    ["ArrowLeft", "ArrowRight"],
  ] as const) {
    // Each pair goes on until it does nothing, goes the wrong way or goes past.
    for (const side = Math.sign(wanted - at); !isThere(at) && Math.sign(wanted - at) === side; presses++) {
      const from = at;
      await keyboard.press(side > 0 ? more : less);
      at = await read();
      if (at === from) at = await session.settle(CALM.step).then(read);
      if (Math.sign(at - from) !== side || presses > MOST_KEYS) break;
    }
  }
  if (!isThere(at) && (await element.getAttribute("role")) === "slider") {
    const { share, isUpright } = await element.evaluate((node, to) => {
      const [least, most] = [Number(node.ariaValueMin ?? 0), Number(node.ariaValueMax ?? 100)];
      return { share: (to - least) / (most - least), isUpright: node.ariaOrientation === "vertical" };
    }, wanted);
    const { x, y, width, height } = await boxOf(element);
    if (share >= 0 && share <= 1 && (isUpright ? height > width * 2 : width > height * 2)) {
      const [across, down] = isUpright ? [0.5, 1 - share] : [share, 0.5];
      await mouse.click(x + Math.min(width - 0.5, width * across), y + Math.min(height - 0.5, height * down));
      at = await session.settle(CALM.step).then(read);
    }
  }
  if (!isThere(at)) throw new StepFailure("expectation", `${target} cannot be set to ${value}: it stops at ${at}.`);
}

/** Chooses in a native list by label or value, and in a home-made one by opening it and clicking the choice. */
export async function select(session: BrowserSession, step: Entry): Promise<void> {
  const { target, value } = step;
  const element = await awaitTarget(session, target);
  const kind = await kindOf(element);
  if (kind === "select") return selectNative(session, element, step);
  if (["slider", "spinbutton", "switch"].includes(kind)) return fill(session, step);

  const isList = ["listbox", "radiogroup", "menu", "tree"].includes(kind);
  // An open list may hide the rest of the page from roles, so the element is asked now.
  const frame = (await (await element.elementHandle())?.ownerFrame()) ?? element.page();
  const isOpen = isList || (await element.getAttribute("aria-expanded")) === "true";
  const controlled = await element.getAttribute("aria-controls");
  const inner = element.locator(EDITABLE).visible();
  if (!isOpen) await clickOn((await inner.count()) === 1 ? inner : element);
  await session.settle(CALM.step);

  const lists = isList
    ? [element]
    : [...(controlled ? [frame.locator(`[id=${JSON.stringify(controlled)}]`)] : []), frame];
  async function choice(): Promise<Locator | undefined> {
    for (const list of lists) {
      const named = CHOICES.map((role) => list.locator(`role=${role}[name=${JSON.stringify(value)}]`));
      for (const found of [...named, list.locator(`[role=option][data-value=${JSON.stringify(value)}]`)]) {
        if ((await found.visible().count()) > 0) return found.visible().first();
      }
    }
    return undefined;
  }
  // Some lists offer a choice only once it is typed.
  const search = frame.locator("input:focus:read-write");
  if (!isList && (await search.count()) === 1 && !(await choice())) {
    await search.fill("");
    await typeText(element.page(), value);
  }
  async function offered(): Promise<Locator> {
    const found = await choice();
    if (found) return found;
    const options = (isList ? element : frame).getByRole("option").visible();
    return options.nth(placeOf(step, await options.allInnerTexts()));
  }
  await clickOn(await patiently(session, offered, { readsPage: true }));
}

/** The one option whose label begins with the value's words, after any sign or initials: "€ EUR", or "EUR Euro". */
function placeOf({ target, value }: Entry, labels: string[]): number {
  const bare = (text: string): string => fold(text.replace(/^\s*\p{Lu}{1,3}\n|^[^\p{L}\p{N}]+\s/u, ""));
  const begins = (text: string): boolean => `${text} `.startsWith(`${fold(value)} `);
  const [place, other] = labels.flatMap((label, index) => (begins(bare(label)) || begins(fold(label)) ? index : []));
  if (place !== undefined && other === undefined) return place;
  throw new StepFailure("target", `${target} has no option ${quote(value)}, only ${quote(labels)}.`);
}

async function selectNative(session: BrowserSession, element: Locator, step: Entry): Promise<void> {
  async function choose(): Promise<unknown> {
    const options = await element.evaluate((list: HTMLSelectElement) =>
      [...list.options].map((o) => [o.label, o.value]),
    );
    const index = options.findIndex((names) => names.includes(step.value));
    const labels = options.map(([label = ""]) => label);
    return element.selectOption({ index: index >= 0 ? index : placeOf(step, labels) });
  }
  await patiently(session, choose, { readsPage: true });
}
