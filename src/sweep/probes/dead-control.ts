import { setTimeout as sleep } from "node:timers/promises";
import { CALM } from "../../browser/settle.ts";
import type { Control } from "../injected/controls.ts";
import { look } from "../injected/look.ts";
import { learnRestless, type Reaction, readReaction, type Wiring } from "../injected/reaction.ts";
import type { ProbeContext } from "../probe-context.ts";
import type { Interaction } from "../trail.ts";
import type { Use, Visitor } from "../visitor.ts";
import { Outside } from "./outside.ts";

/** Controls that rightly do nothing when there is nothing to do. */
const MAY_IDLE =
  /\b(reset|clear|undo|redo|prev|previous|next|back|today|refresh|cancel|stop|pause|all|home|top|selected|left|right|up|down|minus)\b|^[-−<>‹›«»←→0C]$|^AC$/i;
const LEADS_HOME = /^(home|1|(back |scroll |go )?(to )?top)$/i;
const NOT_FOUND = /^(404|(oops\W* |404\W* )?(this )?page ((was )?not|could not be) found\W*|404 not found)$/i;
/** Long enough for a clock to tick. */
const IDLE_MS = 1100;

type Answer = "works" | "maybe" | "nothing";

/** Decides whether the control that was just used does anything, using it again where once is not enough to tell. */
export async function probeDeadControl(probe: ProbeContext, interaction: Interaction, use: Use): Promise<void> {
  const { visitor } = probe;
  const { control } = interaction;
  if (control.active || ["field", "select", "slider", "canvas"].includes(control.kind)) return;
  if (
    control.href
      ? !control.href.includes("#") || control.href === interaction.url
      : control.submits && !interaction.marker
  )
    return;

  if (mayRightlyIdle(control, use.wiring)) return;

  let answer = await answerTo(visitor, control, use);
  const wiring = use.wiring.by;
  if (use.wiring.mayServeCanvas) {
    if (answer === "nothing") probe.report.doubt(`${probe.target}: nothing shows, but it may act on the canvas.`);
    return;
  }
  if (answer === "maybe" && wiring === "own") return;
  // The first click on a button with no code may only have closed a menu, or met a message on its way out.
  const doubtful = answer === "works" && wiring === "none" && control.kind === "button" && !visitor.requestLog.acted;
  if (answer === "works" && !doubtful) return;
  if (answer === "maybe") {
    const reads = visitor.requestLog.reads;
    visitor.requestLog.startWatching();
    await visitor.ask(learnRestless, IDLE_MS);
    visitor.requestLog.learnPolls();
    if ((await visitor.ask(readReaction)).changed || reads.some((read) => !visitor.requestLog.effects.includes(read)))
      return;
  }
  if (wiring !== "none") await leaveFor(visitor, control);
  if (wiring !== "none" || answer !== "nothing") {
    await visitor.ask(() => (document.activeElement as HTMLElement | null)?.blur());
    const twin = (await visitor.controls()).find(({ key }) => key === control.key);
    const again = twin && (await visitor.use(interaction));
    if (!again) return;
    answer = await answerTo(visitor, control, again);
    if (answer !== "nothing") return;
  }

  const script = (await Outside.of(visitor)).lacks("script");
  if (script && wiring !== "own") return probe.excuse("nothing happens", script);
  if (visitor.requestLog.thwarted && wiring !== "none") return;
  const { restless } = await visitor.ask(readReaction);
  const excusable =
    wiring === "own" || (wiring === "shared" && (restless || control.submits || MAY_IDLE.test(control.name)));
  const plain = control.kind !== "area" && control.name !== "";
  const cause = {
    own: " Its handler runs, so it may need something else done first.",
    shared: "",
    none: " No code acts on it.",
  };
  probe.found({
    kind: "dead-control",
    severity: plain && !excusable && !control.brand ? "error" : "warning",
    seen: `Nothing happens.${cause[wiring]}`,
    identity: `${control.kind === "area" ? "" : control.name} ${control.family.split(" ").at(-1)}`,
  });
}

/** Whether a control that does nothing just now is more often sound than not, so that it would be a poor lead. */
function mayRightlyIdle({ kind, name, brand }: Control, { by, standsOut }: Wiring): boolean {
  if (LEADS_HOME.test(name) || (brand && by !== "none")) return true;
  return kind === "area" ? by !== "none" : by === "own" && (standsOut || MAY_IDLE.test(name));
}

/** A single-page app answers 200 for every address, and says so in words. */
export function reportDeadEnd(probe: ProbeContext, { after }: Use, lines: string[]): void {
  const line = after.text.length < 1500 && lines.find((one) => NOT_FOUND.test(one));
  if (!line || probe.visitor.address === probe.trail.at(-1)?.url) return;
  const seen = `It leads to ${probe.path}, which says "${line}".`;
  probe.found({ kind: "dead-control", severity: "error", seen, identity: probe.path });
}

async function answerTo(visitor: Visitor, control: Control, { before, after, reaction }: Use): Promise<Answer> {
  // A link to "#" scrolls to the top, whether or not anything was built behind it.
  const acted = ({ landed, effects }: Reaction): boolean =>
    !landed || visitor.requestLog.acted || effects.some((effect) => effect !== "scroll" || control.kind !== "link");
  if (acted(reaction)) return "works";
  let { state, text } = after;
  for (const last of [false, true]) {
    const latest = await visitor.ask(readReaction);
    if (acted(latest)) return "works";
    const { changed, dueIn } = latest;
    if (changed || state !== before.state || visitor.requestLog.reads.length > 0) {
      const small = Math.abs(text.length - before.text.length) < 40;
      return small && state === before.state ? "maybe" : "works";
    }
    if (last) break;
    await sleep(dueIn + 150);
    await visitor.settle(dueIn > 0 ? CALM.proof : CALM.step);
    ({ state, text } = await visitor.ask(look));
  }
  return "nothing";
}

/** A tab or filter that is chosen already has nothing to do, until one of its neighbours has been chosen. */
async function leaveFor(visitor: Visitor, { family, key }: Control): Promise<void> {
  const controls = await visitor.controls();
  const index = controls.findIndex((one) => one.key === key);
  const harmless = (one?: Control) => one?.family === family && !one.submits && !/delete|remove|out\b/i.test(one.name);
  const neighbour = [controls[index + 1], controls[index - 1]].find(harmless);
  if (!neighbour) return;
  await visitor.use({ control: neighbour, url: visitor.address });
  if (!neighbour.inDialog && (await visitor.controls()).some(({ inDialog }) => inDialog)) await visitor.escape();
}
