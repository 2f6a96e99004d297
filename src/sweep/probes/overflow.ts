import { VIEWPORT } from "../../browser/engine/context.ts";
import { pageOf } from "../frontier.ts";
import { findUnreadable, type Unreadable } from "../injected/layout.ts";
import { measureOverflow } from "../injected/look.ts";
import type { ProbeContext } from "../probe-context.ts";
import { Outside } from "./outside.ts";

const PHONE = { width: 375, height: 740 };
/** Less is rounding. */
const NOTICEABLE = 3;
/** Less is usually a margin, and hides nothing. */
const HARMFUL = 16;
/** Fewer letters than this are a badge or a counter. */
const SLIGHT = 8;
const FAULTS = {
  squeezed: "text is squeezed into a column too narrow to read",
  overlaps: "text overlaps other text",
  "cut off": "text is cut off, with no way to scroll to it",
};

/** Looks for a page that scrolls sideways, and for one that cannot be read on a phone. */
export async function probeOverflow(probe: ProbeContext): Promise<void> {
  const { visitor } = probe;
  if (await overflows(probe, VIEWPORT.width)) return;
  await visitor.page.setViewportSize(PHONE);
  await visitor.settle();
  await overflows(probe, PHONE.width);
  let unreadable = await visitor.ask(findUnreadable);
  if (unreadable.length > 0) {
    await letLayOut(probe);
    unreadable = await visitor.ask(findUnreadable);
  }
  await visitor.page.setViewportSize(VIEWPORT);
  await visitor.settle();
  if (unreadable.length === 0) return;
  // What is the same in a wide window, such as a caption over a heading, is the design.
  const designed = new Set((await visitor.ask(findUnreadable)).flatMap(({ fault, text }) => `${fault} ${text}`));
  await reportUnreadable(
    probe,
    unreadable.filter(({ fault, text, other }) => ![text, other].some((one) => designed.has(`${fault} ${one}`))),
  );
}

/** Things slide in from the side, and scripts lay out late. */
async function letLayOut({ visitor }: ProbeContext): Promise<void> {
  await visitor.page.waitForTimeout(300);
  await visitor.settle({ timersMs: 300, motion: true });
}

async function overflows(probe: ProbeContext, width: number): Promise<boolean> {
  const { visitor } = probe;
  const first = await visitor.ask(measureOverflow);
  if (first.pixels < NOTICEABLE) return false;
  await letLayOut(probe);
  const { pixels, culprit, drawn } = await visitor.ask(measureOverflow);
  if (pixels < NOTICEABLE) return false;

  const style = (await Outside.of(visitor)).lacksStyles();
  if (style) probe.excuse(`the page is too wide at ${width} px`, style);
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

async function reportUnreadable(probe: ProbeContext, unreadable: Unreadable[]): Promise<void> {
  if (unreadable.length === 0) return;
  const style = (await Outside.of(probe.visitor)).lacksStyles();
  if (style) return probe.excuse(`the page cannot be read at ${PHONE.width} px`, style);
  const texts = [...new Set(unreadable.map(({ text }) => text))];
  const faults = Object.entries(FAULTS).flatMap(([name, words]) => {
    const examples = unreadable
      .filter(({ fault }) => fault === name)
      .map(({ text, other }) => (other ? `"${text}" and "${other}"` : `"${text}"`));
    return examples.length > 0 ? `${words} (${[...new Set(examples)].slice(0, 3).join(", ")})` : [];
  });
  probe.found({
    kind: "overflow",
    severity:
      texts.join("").length < SLIGHT || unreadable.every(({ mayBePreview }) => mayBePreview) ? "warning" : "error",
    target: `${probe.path} at ${PHONE.width} px: unreadable text`,
    seen: `In a window ${PHONE.width} px wide, ${faults.join("; ")}.`,
    identity: [`unreadable ${pageOf(probe.visitor.page.url())}`, `unreadable ${texts}`],
  });
}
