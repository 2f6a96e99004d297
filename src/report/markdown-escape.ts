import { oneLine } from "../domain/util/text.ts";
import { plain } from "./terminal-safe.ts";

/** A run of printable ASCII that a code span can hold, even in a table. */
const WORD = /[!-_a-{}~]+/g;
/** GitHub links mentions, issues, addresses and emoji after it has undone any escapes. Only code is left alone. */
const LINKED = /@|#\d|:\/\/|www\.|\bGH-\d|:[\w+-]+:|\$.*\$/i;

/** Someone else's words as one line of Markdown that shows them as they are. */
export function inline(text: string, limit: number): string {
  return oneLine(plain(text), limit)
    .replace(WORD, (word) => (LINKED.test(word) ? `\0${word}\0` : word.replace(/[\\*_[\]<>&~$#]/g, "\\$&")))
    .replace(/[`|]/g, (mark) => `&#${mark.charCodeAt(0)};`)
    .replaceAll("\0", "`")
    .replace(/^[-+=:]/, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2");
}

/** The start of someone else's lines, in a fence that none of them can close. */
export function fenced(text: string, limit: number): string {
  const characters = [...plain(text).trim()];
  const shown = characters.length > limit ? `${characters.slice(0, limit).join("")}…` : characters.join("");
  const fence = "`".repeat(Math.max(2, ...(shown.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}text\n${shown}\n${fence}`;
}
