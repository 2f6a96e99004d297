import { z } from "zod";
import { UsageError } from "../util/errors.ts";
import { parseJson } from "../util/json.ts";
import { type Line, linesOf } from "./markdown.ts";

const MOST_CRITERIA = 1000;
const LONGEST_CRITERION = 2000;

// A bullet, a number or a tick box, in any combination. Word pastes its bullets as private-use characters.
// "3.5 stars are shown" starts with none.
const LIST_MARKS =
  /^(?:[-*+–]\s+|[•◦▪‣·●○■\uF0A7\uF0B7①-⑳]\s*|\(?[a-z]\)\s+|[一二三四五六七八九十]+、\s*|\(?\d{1,4}[.)]\s+|[(（]?\d{1,4}[、．）]\s*|\d{1,4}\.(?=\p{Script=Han})|\[[ xX✓]?\]\s*|[☐☑☒✓✔]\s*)+/u;
const ONLY_MARKS = /^[-=*_+`]+$/;

/** One criterion a line, list item or table row, as people write lists. Headings, rules and comments are passed over. */
export function parseCriteria(text: string, file: string): string[] {
  const criteria: string[] = [];
  /** How far the list item on the line above was indented. */
  let itemIndent = Number.POSITIVE_INFINITY;
  for (const [index, written] of listIn(fromJson(text, file) ?? text).entries()) {
    const line = contentOf(written).trim().replace(/\s+/g, " ");
    const words = ONLY_MARKS.test(line) ? "" : line.replace(LIST_MARKS, "");
    const [indent, isItem] = [written.text.search(/\S/), words !== line];
    const isWrapped = words !== "" && !isItem && indent > itemIndent;
    const criterion = isWrapped ? `${criteria.pop()} ${words}` : words;
    if (criterion.length > LONGEST_CRITERION) {
      throw new UsageError(`${file}:${index + 1} is over ${LONGEST_CRITERION} characters. Write one criterion a line.`);
    }
    if (criterion) criteria.push(criterion);
    if (!isWrapped) itemIndent = words && isItem ? indent : Number.POSITIVE_INFINITY;
  }
  if (criteria.length === 0) throw new UsageError(`${file} holds no criteria. Write one a line.`);
  if (criteria.length > MOST_CRITERIA) throw new UsageError(`${file} holds over ${MOST_CRITERIA} criteria. Split it.`);
  return criteria.map(unquoted);
}

/** As a list, if the text is JSON. */
function fromJson(text: string, file: string): string | undefined {
  const value = parseJson(text, z.union([z.array(z.unknown()), z.looseObject({})]));
  if (!value) return undefined;
  const texts = z.array(z.string()).safeParse(value).data;
  if (!texts) throw new UsageError(`${file} is JSON, and no list of texts. Give such a list, or one criterion a line.`);
  return texts.map(asListItem).join("\n");
}

/** So that a criterion with a line break stays whole, and one that starts with # is no heading. */
export const asListItem = (criterion: string): string => `- ${criterion.replace(/\s+/g, " ")}`;

/** A spreadsheet quotes a cell that holds a comma, and YAML a text that holds a colon. */
const unquoted = (criterion: string): string =>
  /^"((?:[^"]|"")+)"$/.exec(criterion)?.[1]?.replaceAll('""', '"').trim() || criterion;

/** A list that was copied from a chat may lie in a fence, with its headings. */
function listIn(text: string): Line[] {
  return linesOf(
    linesOf(text)
      .map((line) => (line.kind === "fence" ? "" : line.text))
      .join("\n"),
  );
}

function contentOf(line: Line): string {
  if (line.kind === "row") return line.isHeader ? "" : line.text.trim().replace(/^\||\|$/g, "");
  return line.kind === "text" || line.kind === "code" ? line.text : "";
}
