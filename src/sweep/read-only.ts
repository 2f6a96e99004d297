import { type ControlSigns, readControlSigns } from "../browser/injected/control-signs.ts";
import { whyLeftAlone } from "../browser/read-only/controls.ts";
import type { Findings } from "./findings.ts";
import type { Control } from "./injected/controls.ts";
import { pathOf, targetOf } from "./trail.ts";

/** A script that gives the signs of each control that was just listed, by its key. */
export const LIST_SIGNS = `[...window.__sweep.elements].map(([key, element]) => [key, (${readControlSigns})(element)])`;

/** The controls that may be used on a read-only app. The others are reported as left alone. */
export function usableControls(
  controls: Control[],
  signsByKey: ReadonlyMap<string, ControlSigns>,
  { url, home }: { url: string; home: string },
  report: Findings,
): Control[] {
  return controls.filter((control) => {
    const signs = signsByKey.get(control.key);
    // The page went elsewhere between the two looks.
    if (!signs) return false;
    const why = whyLeftAlone(signs, home);
    const address = control.href && /^(http|\/)/.test(control.href) ? ` (${pathOf(control.href)})` : "";
    if (why) report.leaveAlone(`${targetOf({ control, url })}${address}: ${why}.`, control.key);
    return why === undefined;
  });
}
