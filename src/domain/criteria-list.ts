import { UsageError } from "./errors.ts";

const MOST_CRITERIA = 1000;
const LONGEST_CRITERION = 2000;

// A bullet, a number or a tick box, in any combination. "3.5 stars are shown" starts with none.
const LIST_MARKS =
  /^(?:[-*+]\s+|[•◦▪‣·]\s*|\(?\d{1,4}[.)]\s+|[(（]?\d{1,4}[、．）]\s*|\d{1,4}\.(?=\p{Script=Han})|\[[ xX✓]?\]\s*|[☐☑☒✓✔]\s*)+/u;
const NOT_A_CRITERION = /^(#{1,6}(\s|$)|[-=*_+]+$)/;

/** One criterion a line, as people write lists. Blank lines, rules and Markdown headings are passed over. */
export function parseCriteria(text: string, file: string): string[] {
  const criteria = text.split(/\r\n?|\n/).flatMap((raw, index) => {
    const line = raw.trim();
    if (line.length > LONGEST_CRITERION) {
      throw new UsageError(`${file}:${index + 1} is over ${LONGEST_CRITERION} characters. Write one criterion a line.`);
    }
    return NOT_A_CRITERION.test(line) ? [] : line.replace(LIST_MARKS, "") || [];
  });
  if (criteria.length === 0) throw new UsageError(`${file} holds no criteria. Write one a line.`);
  if (criteria.length > MOST_CRITERIA) throw new UsageError(`${file} holds over ${MOST_CRITERIA} criteria. Split it.`);
  return criteria;
}
