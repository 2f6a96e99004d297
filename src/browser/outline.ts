import { distance } from "fastest-levenshtein";
import type { Locator, Page } from "playwright-core";
import { clip, fold } from "./failure.ts";
import { gatherHints, type Hints } from "./page/hints.ts";
import { partsOf } from "./selectors.ts";

/** A node of Playwright's accessibility snapshot. */
interface AriaNode {
  role: string;
  name?: string | undefined;
  text?: string;
  url?: string;
  cursor?: string;
  box?: { x: number; y: number; width: number; height: number };
  children?: (AriaNode | string)[];
  [state: string]: unknown;
}

const words = (list: string): Set<string> => new Set(list.split(" "));
const FIELDS = words("textbox searchbox combobox spinbutton slider");
const CONTROLS = words("button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option");
const GROUPS = words("dialog alertdialog alert status navigation form table grid tabpanel menu listbox region iframe");
const ROWS = words("listitem row article treeitem");
const STATES = ["checked", "pressed", "selected", "expanded", "disabled", "invalid"];
const SNAPSHOT_MS = 30_000;

/** A page as lines of text, in which each control is written as the target that finds it. */
export interface Outline {
  lines: string[];
  targets: string[];
}

export async function outlineOf(page: Page, part?: Locator): Promise<Outline> {
  const [tree, hints] = await Promise.all([
    (part ?? page).ariaSnapshotJSON({ mode: "ai", boxes: true, timeout: SNAPSHOT_MS }),
    page.evaluate(gatherHints),
  ]);
  const targets = new Set<string>();
  const lines = (tree as AriaNode[]).flatMap((node) => linesOf(node, hints.selectors, targets));
  return { lines: [...lines, ...(part ? [] : hints.extras)], targets: [...targets] };
}

function linesOf(node: AriaNode | string, selectors: Hints["selectors"], targets: Set<string>): string[] {
  if (typeof node === "string") {
    targets.add(`text=${fold(node).slice(0, 60)}`);
    return [clip(fold(node), 400)];
  }
  const { role, name = "", box } = node;
  const css = box && selectors[[box.x, box.y, box.width, box.height].map(Math.round).join()];
  const children = node.children ?? (node.text ? [node.text] : []);
  const inner = (): string[] =>
    children.flatMap((child) => linesOf(child, role === "iframe" ? {} : selectors, targets));
  const states = STATES.filter((state) => node[state]).map(
    (state) => ` (${node[state] === "mixed" ? "mixed" : state})`,
  );
  const named = `role=${role}${name ? `[name${name.length > 80 ? "*" : ""}=${JSON.stringify(name.slice(0, 80))}]` : ""}`;
  if (css) targets.add(css);

  if (FIELDS.has(role) || CONTROLS.has(role)) {
    // The snapshot leaves out a name that only repeats the contents.
    const contents = name || FIELDS.has(role) ? "" : fold(textOf(node)).slice(0, 60);
    const nameless = contents ? `role=${role}:has-text(${JSON.stringify(contents)})` : css ? `${role} ${css}` : named;
    if (name || contents) targets.add(name ? named : nameless);
    return [`${name ? named : nameless}${FIELDS.has(role) ? valueIn(node) : ""}${states.join("")}`];
  }
  if (role === "heading") return [`${"#".repeat(Number(node.level ?? 2))} ${inner().join(" ") || name}`];
  if (role === "img") return name ? [named] : [];

  const lines = inner();
  const oneLine = lines.join(" | ");
  if (ROWS.has(role) && lines.length > 0 && !(css && node.cursor)) {
    const isSimple = oneLine.length < 300 && !lines.some((line) => /^\s*row:/.test(line));
    const isLoneControl = lines.length === 1 && oneLine.startsWith("role=");
    return isLoneControl ? lines : isSimple ? [`row: ${oneLine}${states.join("")}`] : ["row:", ...indent(lines)];
  }
  if (GROUPS.has(role) && lines.length > 0) return [`${named}:`, ...indent(lines)];
  if (role === "progressbar" || role === "meter") return [`${named} ${oneLine}`.trim()];
  if (node.cursor && css) {
    const label = `clickable ${css}${name ? ` ${JSON.stringify(clip(name, 60))}` : ""}`;
    return oneLine.length < 200 ? [oneLine ? `${label}: ${oneLine}` : label] : [`${label}:`, ...indent(lines)];
  }
  if (lines.length === 0) return name ? [clip(name, 400)] : [];
  if (css && lines.length === 1 && children.every((child) => typeof child === "string")) return [`${css}: ${oneLine}`];
  const isSentence = children.some((child) => typeof child === "string") && !/role=|row:/.test(oneLine);
  if (isSentence && oneLine.length < 400) return [`${css ? `${css}: ` : ""}${lines.join(" ")}`];
  return role === "list" && css ? [`${css}:`, ...indent(lines)] : lines;
}

const indent = (lines: string[]): string[] => lines.map((line) => ` ${line}`);

function textOf(node: AriaNode | string): string {
  return typeof node === "string" ? node : (node.name ?? node.text ?? node.children?.map(textOf).join(" ") ?? "");
}

function valueIn(field: AriaNode): string {
  const options = (field.children ?? [])
    .filter((child) => typeof child !== "string")
    .filter(({ role }) => role === "option");
  const value =
    options.length > 0 ? options.find(({ selected }) => selected)?.name : textOf({ ...field, name: undefined });
  const choices = options.length > 0 ? ` of ${clip(options.map(({ name }) => name).join(", "), 200)}` : "";
  return `${value ? ` = ${JSON.stringify(clip(value, 200))}` : ""}${choices}`;
}

/** The targets on the page that look most like one that matched nothing. */
export function nearestTargets(missing: string, { targets }: Outline): string[] {
  const wordsOf = (target: string): string =>
    (/"(.+)"/.exec(target)?.[1] ?? target.replace(/^\w+=|^[#.]/, "")).toLowerCase().slice(0, 80);
  const wanted = partsOf(missing).filter((part) => !part.startsWith("nth="));
  const role = /role=\w+/.exec(wanted.at(-1) ?? "")?.[0];
  function gap(target: string): number {
    const gaps = wanted.map(wordsOf).map((one) => {
      const other = wordsOf(target);
      const overlaps = Math.min(one.length, other.length) > 2 && (one.includes(other) || other.includes(one));
      return (distance(one, other) / Math.max(one.length, other.length, 1)) * (overlaps ? 0.4 : 1);
    });
    return Math.min(...gaps) - (role && target.startsWith(role) ? 0.35 : 0);
  }
  return targets
    .map((target) => ({ target, gap: gap(target) }))
    .filter((near) => near.gap < 0.66)
    .sort((one, other) => one.gap - other.gap)
    .slice(0, 4)
    .map(({ target }) => target);
}
