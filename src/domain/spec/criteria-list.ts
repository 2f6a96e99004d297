import { UsageError } from "../util/errors.ts";

const MOST_CRITERIA = 1000;
const LONGEST_CRITERION = 2000;

// A bullet, a number or a tick box, in any combination. Word pastes its bullets as private-use characters.
// "3.5 stars are shown" starts with none.
const LIST_MARKS =
  /^(?:[-*+–]\s+|[•◦▪‣·●○■\uF0A7\uF0B7①-⑳]\s*|\(?[a-z]\)\s+|[一二三四五六七八九十]+、\s*|\(?\d{1,4}[.)]\s+|[(（]?\d{1,4}[、．）]\s*|\d{1,4}\.(?=\p{Script=Han})|\[[ xX✓]?\]\s*|[☐☑☒✓✔]\s*)+/u;
const NOT_A_CRITERION = /^(#{1,6}(\s|$)|[-=*_+]+$|```\w*$|<!--.*-->$)/;

/** One criterion a line or list item, as people write lists. Blank lines, rules and Markdown headings are passed over. */
export function parseCriteria(text: string, file: string): string[] {
  const criteria: string[] = [];
  /** How far the list item on the line above was indented. */
  let itemIndent = Number.POSITIVE_INFINITY;
  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const line = raw.trim().replace(/\s+/g, " ");
    const words = NOT_A_CRITERION.test(line) ? "" : line.replace(LIST_MARKS, "");
    const [indent, isItem] = [raw.search(/\S/), words !== line];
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
  return criteria;
}
