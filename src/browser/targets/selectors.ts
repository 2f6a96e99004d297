import { ICON_SETS } from "../injected/icons.ts";

const TRUE_ROWS =
  'tr, li, article, [role="row"], [role="listitem"], [role="article"], [role="option"], [role="treeitem"]';
/** Lists are often made of plain boxes, known by a class's name or by a frame round some controls. */
const CARDS = [
  ...["card", "item", "row"].flatMap((word) => [`.${word}`, `[class$="-${word}"]`, `[class*="-${word} "]`]),
  '[draggable="true"]',
  ".divide-y > *",
  ':is([class*="rounded"], [class*="shadow"], .border, .border-b):has(> * + *):has(button, a, input, select)',
].join(", ");
const CARD = `div:is(${CARDS}):not(.flex-row, [class*=":flex-row"])`;
/** Toasts are often list items, and one that names a record must not stand in for its row. */
const MESSAGES = '[data-sonner-toast], [data-swipe-direction], [role="status"], [role="alert"]';
const ATTRIBUTES: Record<string, string> = { placeholder: "placeholder", title: "title", alt: "alt" };
/** The roles that `button=Add` can name. */
export const NAMED_ROLES = (
  "button link tab checkbox radio switch option menuitem textbox searchbox combobox slider spinbutton heading dialog " +
  "alertdialog region form table list cell columnheader treeitem img"
).split(" ");
const QUOTED = /"(?:[^"\\]|\\.)*"|(?<=[=(]\s*)'(?:[^'\\]|\\.)*'/.source;

/** The parts of `a >> b`. A `>>` inside quotes is text. */
export function partsOf(target: string): string[] {
  const parts = target.match(new RegExp(`(?:${QUOTED}|(?!>>)[^])+|>>`, "g")) ?? [];
  return parts.filter((part) => part !== ">>").map((part) => part.trim());
}

/**
 * The Playwright selector for a target. Unquoted words match in part and in any case;
 * with `exact` they must be the whole text, which settles "Add" against "Add all".
 */
export function selectorFor(target: string, exact = false): string {
  return partsOf(target)
    .map((part) => translate(part, exact))
    .join(" >> ");
}

function translate(part: string, exact: boolean): string {
  const [, role, name] = /^([a-z]+) ("(?:[^"\\]|\\.)*")$/.exec(part) ?? [];
  if (role) return `role=${role}[name=${name}]`;
  const [, base, inner] = /^(role=.+?):has-text\((.+)\)$/s.exec(part) ?? [];
  if (base && inner) return `${base} >> internal:has-text=${JSON.stringify(wordsOf(inner).text)}i`;

  const [, engine = "", body = ""] = /^(\w+)\s*=\s*(.+)$/s.exec(part) ?? [];
  const { text, isQuoted } = wordsOf(body);
  const literal = JSON.stringify(text);
  const matcher = /^\/.+\/[a-z]*$/.test(body) ? body : `${literal}${isQuoted || exact ? "s" : "i"}`;
  if (engine === "text") return `internal:text=${matcher}`;
  if (engine === "label") return `internal:label=${matcher}`;
  if (NAMED_ROLES.includes(engine)) {
    const name = matcher === body ? `=${body}` : isQuoted ? `=${literal}` : `${exact ? "" : "*"}=${literal} i`;
    return `role=${engine}[name${name}]`;
  }
  if (engine === "icon") {
    const classes = ICON_SETS.map((set) => `[class${exact ? "~" : "*"}=${JSON.stringify(`${set}-${text}`)} i]`);
    return `:is(button, a, [role="button"]):has(:is(svg, i, span):is(${classes.join(", ")}))`;
  }
  if (engine === "testid") return `[data-testid=${literal}]`;
  if (Object.hasOwn(ATTRIBUTES, engine)) return `internal:attr=[${ATTRIBUTES[engine]}=${matcher}]`;
  if (engine !== "row") return part;
  const holds = isQuoted || exact ? `:is(:text-is(${literal}), :has(:text-is(${literal})))` : `:has-text(${literal})`;
  const innermost = (kinds: string, inner: string): string => `:is(${kinds})${holds}:not(:has(:is(${inner})${holds}))`;
  // A card inside a true row is only a part of it.
  const card = `${innermost(CARD, `${TRUE_ROWS}, ${CARD}`)}:not(:is(${TRUE_ROWS}) *)`;
  return `:is(${innermost(TRUE_ROWS, TRUE_ROWS)}, ${card}):not(${MESSAGES})`;
}

function wordsOf(body: string): { text: string; isQuoted: boolean } {
  const isQuoted = /^(".*"|'.*')$/s.test(body);
  return { isQuoted, text: isQuoted ? body.slice(1, -1).replace(/\\(.)/g, "$1") : body };
}
