import { distance } from "fastest-levenshtein";
import type { Locator, Page } from "playwright-core";
import { clip, fold } from "../failure.ts";
import { gatherHints, type Hints } from "../injected/hints.ts";
import { partsOf } from "../targets/selectors.ts";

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
const OVERLAYS = words("dialog alertdialog menu listbox");
const TOGGLES = words("checkbox radio switch");
const ICON_GLYPHS = /\p{Private_Use}/gu;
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
  dropBackdrop(tree as AriaNode[]);
  await restoreNames(tree as AriaNode[], part ?? page);
  dropUnseen(tree as AriaNode[], new Set(hints.unseen));
  const targets = new Set<string>();
  const lines = (tree as AriaNode[]).flatMap((node) => linesOf(node, hints.selectors, targets));
  return { lines: [...lines, ...(part ? [] : hints.extras)], targets: [...targets] };
}

const isControl = ({ role }: AriaNode): boolean => FIELDS.has(role) || CONTROLS.has(role);

const keyOf = ({ box }: AriaNode): string => (box ? [box.x, box.y, box.width, box.height].map(Math.round).join() : "");

const nodesIn = (nodes: (AriaNode | string)[] = []): AriaNode[] =>
  nodes.flatMap((node) => (typeof node === "string" ? [] : [node, ...nodesIn(node.children)]));

/** What lies behind a modal dialog or menu can be neither used nor found by role. */
function dropBackdrop(tree: AriaNode[]): void {
  const nodes = nodesIn(tree);
  if (!nodes.some(({ role }) => OVERLAYS.has(role))) return;
  for (const node of nodes.filter(({ ariaHidden }) => ariaHidden))
    Object.assign(node, { role: "generic", children: [] });
}

/** Words that are transparent or clipped away. A control stays, as it may show under the pointer. */
function dropUnseen(nodes: (AriaNode | string)[], unseen: Set<string>): void {
  for (const node of nodes) {
    if (typeof node === "string" || isControl(node) || node.role === "iframe") continue;
    if (unseen.has(keyOf(node))) {
      const children = node.children?.filter((child) => typeof child !== "string") ?? [];
      Object.assign(node, { role: "generic", name: undefined, text: undefined, children });
    }
    dropUnseen(node.children ?? [], unseen);
  }
}

/** The snapshot for models leaves out a name that repeats a control's contents, and a target needs it to the letter. */
async function restoreNames(tree: AriaNode[], root: Page | Locator): Promise<void> {
  const unnamed = nodesIn(tree).filter(({ role, name, children }) => CONTROLS.has(role) && !name && children);
  if (unnamed.length === 0) return;
  const plain = nodesIn((await root.ariaSnapshotJSON({ boxes: true, timeout: SNAPSHOT_MS })) as AriaNode[]);
  const names = new Map(plain.map((node) => [node.role + keyOf(node), node.name]));
  for (const node of unnamed) node.name = names.get(node.role + keyOf(node));
}

function linesOf(node: AriaNode | string, selectors: Hints["selectors"], targets: Set<string>): string[] {
  if (typeof node === "string") {
    const text = fold(node.replace(ICON_GLYPHS, ""));
    if (text) targets.add(`text=${text.slice(0, 60)}`);
    return text ? [clip(text, 400)] : [];
  }
  const { role, name = "" } = node;
  const css = selectors[keyOf(node)];
  const all = node.children ?? (node.text ? [node.text] : []);
  // A label's words are in its control's name already.
  const names = new Set(all.map((child) => typeof child !== "string" && isControl(child) && child.name));
  const children = all.filter((child) => typeof child !== "string" || !names.has(child));
  const inner = (): string[] =>
    children.flatMap((child) => linesOf(child, role === "iframe" ? {} : selectors, targets));
  const states = STATES.filter((state) => node[state]).map(
    (state) => ` (${node[state] === "mixed" ? "mixed" : state})`,
  );
  const named = `role=${role}${name ? `[name${name.length > 80 ? "*" : ""}=${JSON.stringify(name.slice(0, 80))}]` : ""}`;
  if (css) targets.add(css);

  if (isControl(node)) {
    if (name) targets.add(named);
    // A label can hide what a sighted user reads on the control.
    const shown = name.length > 80 ? name.slice(80) : textOf({ ...node, name: undefined });
    const contents = TOGGLES.has(role) || (fold(name).includes(fold(shown)) && name.length <= 80) ? "" : fold(shown);
    const rest = FIELDS.has(role) ? valueIn(node) : contents && ` ${name.length > 80 ? "…" : ""}${clip(contents, 200)}`;
    return [`${name || !css ? named : `${role} ${css}`}${rest}${states.join("")}`];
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
    const label = `clickable ${css}${name ? ` ${JSON.stringify(tooltipOf(name))}` : ""}`;
    return oneLine.length < 200 ? [oneLine ? `${label}: ${oneLine}` : label] : [`${label}:`, ...indent(lines)];
  }
  if (lines.length === 0) return name ? [`${css ? `${css}: ` : ""}${tooltipOf(name)}`] : [];
  if (css && lines.length === 1 && children.every((child) => typeof child === "string")) return [`${css}: ${oneLine}`];
  const isSentence =
    children.some((child) => typeof child === "string") && !lines.some((line) => /^( |row:|#+ )/.test(line));
  if (isSentence && oneLine.length < 400) return [`${css ? `${css}: ` : ""}${lines.join(" ")}`];
  return role === "list" && css ? [`${css}:`, ...indent(lines)] : lines;
}

/** Tooltip libraries keep markup in `title`. */
const tooltipOf = (name: string): string => fold(name.replace(/<[^<>]*>/g, " ")).slice(0, 60);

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
