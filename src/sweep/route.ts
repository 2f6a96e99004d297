import { CALM } from "../browser/settle.ts";
import { type Lead, pageOf } from "./frontier.ts";
import type { Control } from "./injected/controls.ts";
import { pathOf, type Trail } from "./trail.ts";
import type { Use, Visitor } from "./visitor.ts";

/**
 * Gets to a lead's control by the cheapest way that works, and uses it: from here, after closing what is open, by
 * a link to its page, by loading that page, or by walking its whole trail. `present` is what the visitor last listed, and
 * `arrived` is awaited just before the control is used.
 */
export async function follow(
  visitor: Visitor,
  { interaction, trail, page, missed }: Lead,
  present: Control[],
  arrived: () => unknown,
): Promise<Use | undefined> {
  const interactions = [...trail, interaction];
  const direct = await walk(visitor, interactions, present, arrived);
  if (direct) return direct;
  // A menu may be open on top of a dialog.
  let controls = present;
  for (let layer = 0; layer < 2 && controls.some(({ inDialog }) => inDialog); layer++) {
    controls = await visitor.escape();
    const uncovered = await walk(visitor, interactions, controls, arrived);
    if (uncovered) return uncovered;
  }
  // In a single-page app, a link costs a fraction of a load.
  const link =
    pageOf(visitor.page.url()) !== page &&
    controls.find(({ href, frame }) => frame && href && visitor.requestLog.isOwn(href) && pageOf(href) === page);
  if (link && (await visitor.use({ control: link, url: visitor.address }))) {
    const linked = await walk(visitor, interactions, await visitor.controls(), arrived);
    if (linked) return linked;
  }
  const mayOpen = visitor.visited.has(interaction.url) || (missed && visitor.requestLog.isOwn(interaction.url));
  for (const address of new Set([...(mayOpen ? [interaction.url] : []), pathOf(visitor.app.url)])) {
    await visitor.open(address);
    const reopened = await walk(visitor, interactions, await visitor.controls(), arrived);
    if (reopened) return reopened;
  }
  return undefined;
}

/** Makes the moves from the latest one that can be made now, and gives how the last went. */
async function walk(
  visitor: Visitor,
  interactions: Trail,
  present: Control[],
  arrived: () => unknown,
): Promise<Use | undefined> {
  let controls = present;
  for (let next = 0; ; ) {
    const usable = (index: number): boolean => {
      const { control, marker } = interactions[index] ?? {};
      return controls.some(({ key, disabled }) => key === control?.key && (!disabled || marker !== undefined));
    };
    const index = interactions.findLastIndex((_, at) => at >= next && usable(at));
    const interaction = interactions[index];
    if (!interaction) return undefined;
    const last = index === interactions.length - 1;
    if (last) await arrived();
    const use = await visitor.use(interaction);
    if (!use || last) return use;
    controls = await visitor.controls();
    next = index + 1;
    if (interactions.some((_, at) => at >= next && usable(at))) continue;
    await visitor.settle(CALM.look);
    controls = await visitor.controls();
  }
}
