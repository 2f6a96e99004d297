import type { Dialog } from "playwright-core";
import { CALM } from "../../browser/settle.ts";
import { pageOf } from "../frontier.ts";
import { keepsAnything, traceOf } from "../injected/look.ts";
import type { ProbeContext } from "../probe-context.ts";
import type { Interaction } from "../trail.ts";
import { Outside } from "./outside.ts";

const KEEPS = /\b(add|create|save|post|publish|update|record|plus|comment|reply|log(?! ?in))\b|^\+$/i;
const SAVES = /\b(save|update)\b/i;
/** Forms whose text is not meant to be kept. */
const PASSES = /\b(log ?in|sign ?in|search|find|filter|calculate|convert|preview|generate|next|continue|subscribe)\b/i;

/** After a form was sent, reloads and looks for its text. Says whether there was anything to look for. */
export async function probeReload(probe: ProbeContext, interaction: Interaction): Promise<boolean> {
  const { visitor } = probe;
  const { control, marker = "" } = interaction;
  if (PASSES.test(control.name) || control.asksPassword || !visitor.inApp) return false;
  const before = await visitor.ask(traceOf, marker);
  const edited = before.inField && SAVES.test(control.name) && !before.invalid;
  if (!edited && !(before.shown && (before.listed || KEEPS.test(control.name)))) return false;
  const stillOpen = control.inDialog && (await visitor.controls()).some(({ key }) => key === control.key);
  if (stillOpen) return false;

  if (!before.stored) await visitor.settle(CALM.leaving);
  const { stored, shown, inField } = await visitor.ask(traceOf, marker);
  if (visitor.requestLog.thwarted || !(shown || inField)) return false;
  const kept = stored || visitor.requestLog.sent;
  // With nothing stored or shown, the form may just have refused the values.
  if (!shown && !kept && !/\b(saved|updated|success)/i.test(await visitor.page.innerText("body"))) return false;
  await reloadAndLook(probe, interaction, { kept, listed: before.listed });
  return true;
}

async function reloadAndLook(
  probe: ProbeContext,
  { control, marker = "" }: Interaction,
  { kept, listed }: { kept: boolean; listed: boolean },
): Promise<void> {
  const { visitor, trail } = probe;
  const url = visitor.address;
  const { page: tab } = visitor;
  let warns = false;
  const onDialog = (dialog: Dialog): boolean => (warns ||= dialog.type() === "beforeunload");
  tab.on("dialog", onDialog);
  await visitor.open(url).finally(() => tab.off("dialog", onDialog));
  // An editor that warns of unsaved work has not said that it keeps it.
  if (warns && !kept && !SAVES.test(control.name)) return;
  const survives = async () => {
    const trace = await visitor.ask(traceOf, marker);
    return trace.anywhere || trace.inField;
  };
  // The text may lie behind a tab or a dialog that the reload closed.
  const wayBack = trail.slice(0, -1).filter((interaction) => !interaction.marker && interaction.url === url);
  if (await survives()) return;
  for (const interaction of wayBack) {
    if ((await visitor.controls()).some(({ key }) => key === interaction.control.key)) await visitor.use(interaction);
    if (await survives()) return;
  }
  await visitor.settle({ timersMs: 2000 });
  if (await survives()) return;
  const service = (await Outside.of(visitor)).lacks("script", "fetch", "xhr");
  if (service || visitor.requestLog.thwarted) {
    if (service) probe.excuse("what was entered is gone after a reload", service);
    return;
  }

  const meantToLast = KEEPS.test(control.name) || control.kind === "field" || (listed && !kept);
  const sameView = (await visitor.controls()).some(({ key }) => key === (wayBack.at(-1) ?? { control }).control.key);
  const why = kept ? "The app stored or sent it, but does not show it." : "The app neither stored nor sent it.";
  const page = pageOf(trail.at(-1)?.url ?? url);
  // A page that keeps nothing at all has one defect, however many forms it has.
  const keepsNothing = !kept && !(await visitor.ask(keepsAnything));
  probe.found({
    kind: "lost-on-reload",
    severity: meantToLast && (!kept || (sameView && listed && trail.at(-1)?.url === url)) ? "error" : "warning",
    seen: `"${marker}" appears. Reload, and it is gone. ${why}`,
    identity: [`${page} ${control.name}`, ...(keepsNothing ? [page] : [])],
  });
}
