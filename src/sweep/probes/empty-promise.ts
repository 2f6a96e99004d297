import { CALM } from "../../browser/settle.ts";
import { pageOf } from "../frontier.ts";
import { keepsAnything } from "../injected/look.ts";
import type { ProbeContext } from "../probe-context.ts";
import type { Interaction } from "../trail.ts";

const PROMISE = /\b(saved|updated|created|added|recorded|published|confirmed|completed?|marked as)\b/i;
const SAVES = /\b(save|update)\b/i;

/** Catches an app that says "Saved" and has nowhere to keep anything, where the sweep typed no text to look for. */
export async function probeEmptyPromise(
  probe: ProbeContext,
  { control, url }: Interaction,
  lines: string[],
): Promise<void> {
  const { visitor } = probe;
  const promise = lines.find((line) => line.length < 80 && PROMISE.test(line) && !/\b(not?|must|please)\b/i.test(line));
  const presses = control.kind === "button" && !control.item;
  const chooses = control.kind === "choice" || control.kind === "select";
  const sure = presses && SAVES.test(control.name);
  const answers = sure || ((presses || chooses) && lines.length <= 6);
  if (!promise || !answers || visitor.requestLog.talks || !visitor.inApp) return;
  if (!(await visitor.ask(isAnnounced, promise)) && !visitor.requestLog.said.includes(promise)) return;
  await visitor.settle(CALM.leaving);
  if (await visitor.ask(keepsAnything)) return;
  // Some apps save only as the page is left.
  if (sure) await visitor.open(visitor.page.url());
  if (visitor.requestLog.talks || (await visitor.ask(keepsAnything))) return;
  probe.found({
    kind: "lost-on-reload",
    severity: sure ? "error" : "warning",
    seen: `It says "${promise}", but the app has stored and sent nothing, so a reload undoes it.`,
    identity: `${pageOf(url)} ${chooses ? control.family : control.name}`,
  });
}

function isAnnounced(line: string): boolean {
  const messages =
    "[role=status], [role=alert], [aria-live], [class*=toast], [class*=success], [class*=message], [id*=status]";
  return [...document.querySelectorAll(messages)].some((one) => one.textContent?.includes(line));
}
