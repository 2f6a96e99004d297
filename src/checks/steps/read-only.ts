import type { JSHandle, Locator } from "playwright-core";
import { quote, StepFailure } from "../../browser/failure.ts";
import { readControlSigns } from "../../browser/injected/control-signs.ts";
import { nameChanges, whyLeftAlone } from "../../browser/read-only/controls.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { framesOf } from "../../browser/settle.ts";
import { awaitTarget } from "../../browser/targets/locate.ts";
import type { Action, Point } from "../../domain/checks/steps.ts";
import { readOnlyNotice } from "../../domain/settings/target.ts";
import { boxOf, reach } from "./pointer.ts";

const TEXT_FIELD =
  "textarea, [contenteditable], input:not([type=button], [type=submit], [type=reset], [type=image], [type=checkbox], [type=radio])";

/** On a read-only app, refuses an action on a control that says that it changes something. */
export async function refuseChange(session: BrowserSession, step: Action): Promise<void> {
  if (!session.app.readOnly) return;
  switch (step.do) {
    case "click":
    case "tap":
      return refuseClick(session, step.target, step.at);
    case "swipe":
      // A row is often deleted or archived by a swipe to the side, and nothing on it says so.
      if (Math.abs(step.by[0]) > Math.abs(step.by[1])) refuse(`The swipe on ${step.target}`, "it may remove something");
      return refuseClick(session, step.target, step.at);
    case "draw":
      return refuseClick(session, step.target, step.points[0]);
    case "upload":
    case "tick":
      return refuseControl(
        session,
        await handleOf(await awaitTarget(session, step.target, { orHidden: true })),
        "click",
      );
    case "select":
      if (nameChanges(step.value, { acts: false, isLink: false })) refuse(`The option ${quote(step.value)}`);
      return refuseClick(session, step.target);
    case "drag":
      if (step.to && /trash|delete|remove|\bbin\b|archive/i.test(step.to)) refuse(`The drop on ${step.to}`);
      return refuseClick(session, step.target, step.at);
    case "type":
      return refuseKeys(
        session,
        step.target,
        step.value.includes("\n") ? "Enter" : step.value.includes(" ") ? "Space" : "",
      );
    case "press":
    case "hold":
      return refuseKeys(session, step.target, step.key === " " ? "Space" : step.key);
  }
}

function refuse(what: string, why = "it says that it changes something"): never {
  throw new StepFailure("blocked", readOnlyNotice(`${what} was left alone, as ${why}`));
}

const handleOf = (element: Locator): Promise<JSHandle<Element>> => element.evaluateHandle((node): Element => node);

async function refuseClick(session: BrowserSession, target: string, at?: Point): Promise<void> {
  return refuseControl(session, await pointedAt(await awaitTarget(session, target), at), "click");
}

/** What a click lands on, which may be a control inside the target. */
async function pointedAt(element: Locator, at: Point | undefined): Promise<JSHandle<Element>> {
  const spot = await reach(element, at);
  const box = await boxOf(element);
  return element.evaluateHandle(
    (node, { right, down, isExact }): Element => {
      const { left, top } = node.getBoundingClientRect();
      const hit = (node.getRootNode() as Document).elementFromPoint(left + right, top + down);
      const isWhole = !hit?.closest("a[href], button, input, [onclick], [role=button]") && node.childElementCount <= 2;
      return hit && (isExact || (node.contains(hit) && !isWhole)) ? hit : node;
    },
    { right: spot.x - box.x, down: spot.y - box.y, isExact: at !== undefined },
  );
}

async function refuseKeys(session: BrowserSession, target: string | undefined, key: string): Promise<void> {
  const [isEnter, erases] = [/(enter|return)$/i.test(key), /(^|\+)(del(ete)?|backspace)$/i.test(key)];
  if (!isEnter && !erases && !/(^|\+)space$/i.test(key)) return;
  const element = target ? await handleOf(await awaitTarget(session, target)) : await focused(session);
  if (!element) return;
  if (!erases) return refuseControl(session, element, isEnter ? "enter" : "click");
  if (!(await isTextField(element))) refuse(`The ${key} key`);
}

async function focused(session: BrowserSession): Promise<JSHandle<Element> | undefined> {
  let found: JSHandle<Element> | undefined;
  for (const frame of framesOf(await session.page())) {
    if (frame.parentFrame() && !(await frame.evaluate(() => document.hasFocus()))) continue;
    found = await frame.evaluateHandle((): Element => {
      let active = document.activeElement ?? document.body;
      while (active.shadowRoot?.activeElement) active = active.shadowRoot.activeElement;
      return active;
    });
  }
  return found;
}

const isTextField = (element: JSHandle<Element>): Promise<boolean> =>
  element.evaluate((node, selector) => node.closest(selector) !== null, TEXT_FIELD);

async function refuseControl(
  session: BrowserSession,
  element: JSHandle<Element>,
  use: "click" | "enter",
): Promise<void> {
  if (use === "click" && (await isTextField(element))) return;
  if (
    await element.evaluate((node) => node.matches("html, body") || (node.matches("select") && !node.closest("label")))
  )
    return;
  const signs = await element.evaluate(readControlSigns);
  const why = whyLeftAlone(signs, session.app.url);
  if (why) refuse(signs.names[0] ? `The control ${quote(signs.names[0], 80)}` : "An unnamed control", why);
}
