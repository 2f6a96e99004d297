import { CALM } from "../../browser/settle.ts";
import { pageOf } from "../frontier.ts";
import { keepsAnything } from "../injected/look.ts";
import type { ProbeContext } from "../probe-context.ts";
import type { Interaction } from "../trail.ts";

const COMMITS = /\b(save|apply|update|submit|confirm)\b/i;

/** Catches a switch or slider on one of several cards that springs back on a reload. One that stands alone is often a filter. */
export async function probeSetting(probe: ProbeContext, { control, url }: Interaction): Promise<void> {
  const { visitor, report } = probe;
  if ((control.kind !== "slider" && control.kind !== "choice") || control.inDialog || visitor.requestLog.talks) return;
  const identity = `${pageOf(url)} setting ${control.kind}`;
  if (report.identities("lost-on-reload").includes(identity)) return;
  const set = await visitor.ask(readSetting, control.key);
  if (!set || (await visitor.controls()).some(({ kind, name }) => kind === "button" && COMMITS.test(name))) return;
  await visitor.settle(CALM.leaving);
  if (visitor.requestLog.talks || (await visitor.ask(keepsAnything))) return;
  await visitor.open(visitor.page.url());
  await visitor.controls();
  const found = await visitor.ask(readSetting, control.key);
  if (found?.card !== set.card || found.value === set.value) return;
  probe.found({
    kind: "lost-on-reload",
    severity: "warning",
    seen: `On "${set.card}" it is now ${set.value}. Reload, and it is ${found.value}. The app neither stored nor sent it.`,
    identity,
  });
}

function readSetting(key: string): { card: string; value: string } | undefined {
  const element = window.__sweep.elements.get(key) as HTMLInputElement | undefined;
  if (!element?.matches("[role=switch], [role=slider], [type=range]") || element.closest("form")) return undefined;
  const titleOf = (box?: Element | null) => box?.querySelector("h2, h3, h4")?.textContent?.trim();
  let card = element.parentElement;
  while (card && !titleOf(card)) card = card.parentElement;
  // A grid may wrap each of its cards.
  while (card?.parentElement?.childElementCount === 1) card = card.parentElement;
  const title = titleOf(card);
  const hasTwin = [card?.previousElementSibling, card?.nextElementSibling].some(
    (other) => other?.localName === card?.localName && titleOf(other),
  );
  if (!title || !hasTwin || card?.closest("aside")) return undefined;
  const position = element.checked || element.ariaChecked === "true" ? "on" : "off";
  return { card: title, value: element.matches("[role=switch]") ? position : (element.ariaValueNow ?? element.value) };
}
