import { VIEWPORT } from "../../browser/engine/context.ts";
import { pageOf } from "../frontier.ts";
import { measureOverflow } from "../injected/look.ts";
import type { ProbeContext } from "../probe-context.ts";

const PHONE = { width: 375, height: 740 };
/** Less is rounding. */
const NOTICEABLE = 3;
/** Less is usually a margin, and hides nothing. */
const HARMFUL = 16;

export async function probeOverflow(probe: ProbeContext): Promise<void> {
  const { visitor } = probe;
  if (await overflows(probe, VIEWPORT.width)) return;
  await visitor.page.setViewportSize(PHONE);
  await visitor.settle();
  await overflows(probe, PHONE.width);
  await visitor.page.setViewportSize(VIEWPORT);
  await visitor.settle();
}

async function overflows(probe: ProbeContext, width: number): Promise<boolean> {
  const { visitor } = probe;
  const first = await visitor.ask(measureOverflow);
  if (first.pixels < NOTICEABLE) return false;
  // Things slide in from the side, and scripts lay out late.
  await visitor.page.waitForTimeout(300);
  await visitor.settle({ timersMs: 300, motion: true });
  const { pixels, culprit, drawn } = await visitor.ask(measureOverflow);
  if (pixels < NOTICEABLE) return false;

  const style = visitor.requestLog.missing.find(({ type, url }) => /script|stylesheet/.test(type) && !/font/.test(url));
  if (style) probe.excuse(`the page is too wide at ${width} px`, style.url);
  else {
    // A chart keeps the width at which it was drawn, which on a real phone would have been less.
    const sure = pixels >= HARMFUL && pixels === first.pixels && !(drawn && width === PHONE.width);
    probe.found({
      kind: "overflow",
      severity: sure ? "error" : "warning",
      target: `${probe.path} at ${width} px: ${culprit}`,
      seen: `In a window ${width} px wide, the page scrolls sideways by ${pixels} px. ${culprit} sticks out furthest.`,
      // One header that is too wide shows on every page, by the same amount.
      identity: [`${width} ${pageOf(visitor.page.url())}`, `${width} ${pixels} ${culprit.slice(0, 16)}`],
    });
  }
  return true;
}
