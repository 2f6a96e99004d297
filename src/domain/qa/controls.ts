// Checks, findings and the sweep each name a control in their own way. These give the name that they share.
import { type ActionGroup, actionGroupsOf } from "../checks/action-groups.ts";
import type { Check } from "../checks/check.ts";
import type { SweepFinding } from "./sweep-finding.ts";

const plain = (text: string): string => text.replace(/\s+/g, " ").trim().toLowerCase();

const NAMED = /(?:\[name\*?=|:has-text\(|^(?!role=)[a-z]+=)(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\])]+))/;

function controlOf({ action }: ActionGroup): string[] {
  if (!action) return [];
  if (!("target" in action) || !action.target) return "key" in action ? [plain(`key ${action.key}`)] : [];
  const last = action.target.split(" >> ").findLast((part) => !part.startsWith("nth=")) ?? "";
  return [plain(NAMED.exec(last)?.slice(1).find(Boolean) ?? last)];
}

/** The controls of the marked actions. */
export function controlsProvedBy({ steps }: Check): string[] {
  return actionGroupsOf(steps)
    .filter(({ isProving }) => isProving)
    .flatMap(controlOf);
}

/** The controls that a failing check is about: those that it marks, or else the last one that it used. */
export function controlsBlamedBy(check: Check, failsAt = check.steps.length): string[] {
  const marked = controlsProvedBy(check);
  return marked.length > 0 ? marked : actionGroupsOf(check.steps.slice(0, failsAt)).flatMap(controlOf).slice(-1);
}

export function controlsSweptBy({ target }: Pick<SweepFinding, "target">): string[] {
  const name = /: [a-z ]+ "(.+)"/.exec(target)?.[1];
  return name ? [plain(name)] : [];
}

/** A name of one word, such as "add", counts only where the title uses it as a name. */
export function namesControl(title: string, control: string): boolean {
  const text = ` ${plain(title).replace(/[“”'‘’]/g, '"')} `;
  const forms = [`"${control}"`, ` ${control} button`, ` ${control} does nothing`];
  return forms.some((form) => text.includes(form)) || (control.includes(" ") && text.includes(` ${control} `));
}
