import type { ControlSigns } from "../injected/control-signs.ts";
import { addressChanges, isArticle, namesRecord } from "./addresses.ts";
import {
  AMBIGUOUS,
  ASSENTS,
  BIN_ICONS,
  BIN_SYMBOLS,
  BUTTON_NAMES,
  CHANGE_ICONS,
  CHANGE_SYMBOLS,
  CHANGING,
  CLOSE_ICONS,
  CLOSE_SYMBOLS,
  DESTRUCTIVE,
  DESTRUCTIVE_ICONS,
  DISMISSALS,
  FILLERS,
  OPENING,
  TITLES,
  UNSPACED,
  UNSPACED_TITLE,
  VIEW_PARTS,
  wordsOf,
} from "./vocabulary.ts";

/** A link with more words than this is a headline, unless it starts with an order. */
const LONGEST_ORDER = 8;

/** Why a control is left alone on a read-only app, as a clause; nothing if it may be used. */
export function whyLeftAlone(signs: ControlSigns, home: string): string | undefined {
  const link = signs.href === undefined ? undefined : (URL.parse(signs.href) ?? undefined);
  const addresses = [signs.href ?? [], signs.addresses].flat();
  if (addresses.some((address) => addressChanges(address, home))) return "its address says that it changes something";
  if (signs.method && !/^(get|head)$/i.test(signs.method)) return `it sends ${signs.method.toUpperCase()}`;
  if (link && isArticle(link)) return undefined;

  // A tab, or a link that belongs to no record, only leads to a place.
  const acts = link ? namesRecord(link) || signs.place === "row" : !signs.isTab;
  const names = signs.names.filter((name) => !isOfView(wordsOf(name)));
  if (names.length === 0 && signs.names.length > 0) return undefined;
  // "Cancel" closes a dialog, but elsewhere it may cancel an order.
  const closesRecord = acts && signs.place !== "dialog";
  const says = (name: string): boolean =>
    DISMISSALS.is(wordsOf(name)) || (CLOSE_SYMBOLS.test(name) && wordsOf(name).length === 0)
      ? closesRecord
      : nameChanges(name, { acts, isLink: link !== undefined });
  if (names.some(says)) return "its name says that it changes something";
  if (signs.choices.some((choice) => nameChanges(choice, { acts: false, isLink: false })))
    return "one of its options changes something";
  if (
    names.some((name) => ASSENTS.starts(wordsOf(name))) &&
    (/[?？]/.test(signs.question) || destroys(signs.question))
  ) {
    return "it confirms a question";
  }

  const isNamed = names.some((name) => /\p{L}{2}/u.test(name));
  if (iconChanges(signs, { acts, isNamed, closesRecord })) return "its icon or markup says that it changes something";
  const isMute = signs.names.length === 0 && signs.isIcon && signs.place === "row" && acts;
  return isMute ? "it acts on a row, and nothing says how" : undefined;
}

const destroys = (text: string): boolean => DESTRUCTIVE.isIn(wordsOf(text)) || UNSPACED.test(text);

/** "Clear filters" and "Toggle the menu". */
function isOfView([verb = "", ...rest]: string[]): boolean {
  const object = rest.filter((word) => !FILLERS.is([word]));
  return /^(clear|reset|toggle|remove|apply|add|submit|close|hide)$/.test(verb) && VIEW_PARTS.is(object);
}

export function nameChanges(name: string, { acts, isLink }: { acts: boolean; isLink: boolean }): boolean {
  const all = wordsOf(name);
  const words = all.slice(
    Math.max(
      0,
      all.findIndex((word) => !FILLERS.is([word])),
    ),
  );
  const isTitle =
    (words.length >= 3 && TITLES.starts(words.filter((word) => !/^\d/.test(word)))) || UNSPACED_TITLE.test(name);
  if (isTitle || (isLink && !acts && words.includes("password") && words.includes("reset"))) return false;
  if (isLink && words.length > LONGEST_ORDER ? DESTRUCTIVE.starts(words) : destroys(name)) return true;
  if (CHANGING.starts(words) || (words.length <= 3 && CHANGING.ends(words))) return true;
  if (!acts) return false;
  // "Star Wars" and "Run a marathon" are things to open, so a link needs a name as short as a command.
  if (isLink)
    return OPENING.starts(words)
      ? words.length <= 2
      : AMBIGUOUS.is(words.filter((word) => !/^(\d+|it|this)$/.test(word)));
  return (
    OPENING.starts(words) ||
    (words.length <= 3 && OPENING.ends(words.slice(-1))) ||
    AMBIGUOUS.starts(words) ||
    BUTTON_NAMES.is(words)
  );
}

/** Beside a name, an icon is mostly decoration: a bin also stands before "Deleted items". */
function iconChanges(
  { markup, names, place }: ControlSigns,
  { acts, isNamed, closesRecord }: { acts: boolean; isNamed: boolean; closesRecord: boolean },
): boolean {
  const hints = markup.map(wordsOf);
  const hasBin = hints.some((words) => BIN_ICONS.isIn(words)) || names.some((name) => BIN_SYMBOLS.test(name));
  const isFolder = names.some((name) => /\b(deleted|removed|trash|bin)\b/i.test(name)) && (!acts || place !== "row");
  if (isFolder) return false;
  if (hints.some((words) => DESTRUCTIVE_ICONS.isIn(words)) || (hasBin && (acts || !isNamed))) return true;
  if (isNamed || !acts) return false;
  return (
    names.some((name) => CHANGE_SYMBOLS.test(name)) ||
    hints.some((words) => CHANGE_ICONS.isIn(words) || (closesRecord && CLOSE_ICONS.isIn(words)))
  );
}
