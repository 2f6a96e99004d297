import MarkdownIt from "markdown-it";

/** A line of a document, as it was written, and what Markdown makes of it. */
export type Line = { text: string } & (
  | { kind: "heading"; depth: number; title: string }
  /** `info` is what follows an opening fence: the language, then any attributes. */
  | { kind: "fence"; info: string }
  | { kind: "row"; isHeader: boolean }
  /** `rule` is a divider, or the line under a heading or a table's header. */
  | { kind: "code" | "comment" | "rule" | "text" }
);

// Only blocks matter here. People indent prose, so an indent does not make code. Quotations stay text, as some
// take the parser quadratic time.
const parser = new MarkdownIt({ html: false }).disable(["code", "blockquote", "reference", "inline"]);

/** Every line of a document, in order. What the parser passes over stays text, so no words are lost. */
export function linesOf(document: string): Line[] {
  const written = document.split(/\r\n?|\n/);
  const lines = written.map((text): Line => ({ kind: "text", text }));
  const tokens = parser.parse(withoutMargin(written).join("\n"), {});
  for (const [index, { type, map, tag, markup, info, content }] of tokens.entries()) {
    if (!map) continue;
    const [first, end] = map;
    const text = written[first] ?? "";
    const mark = (kind: "code" | "rule", at: number): void => {
      lines[at] = { kind, text: written[at] ?? "" };
    };
    if (type === "hr") mark("rule", first);
    if (type === "fence") {
      lines[first] = { kind: "fence", info: info.trim(), text };
      for (let at = first + 1; at < end; at++) mark("code", at);
      const isClosed = content.replace(/[^\n]$/, "\n").split("\n").length < end - first;
      if (isClosed) lines[end - 1] = { kind: "fence", info: "", text: written[end - 1] ?? "" };
    }
    if (type === "heading_open") {
      const title = tokens[index + 1]?.content ?? "";
      const isUnderlined = !markup.startsWith("#");
      if (isUnderlined) mark("rule", end - 1);
      // "- # of guests" is an item, and a sentence above "---" is more often followed by a divider than underlined.
      const isMeant = isUnderlined
        ? end - first === 2 &&
          text.trim() === title &&
          (markup === "=" || written[end - 1]?.trim().length === title.length)
        : text.trim().startsWith("#");
      if (isMeant) lines[first] = { kind: "heading", depth: Number(tag.slice(1)), title, text };
    }
    if (type === "table_open") mark("rule", first + 1);
    if (type === "tr_open" && text.includes("|")) {
      lines[first] = { kind: "row", isHeader: tokens[index - 1]?.type === "thead_open", text };
    }
  }
  return withComments(lines);
}

/** A pasted document may be indented as a whole, and have no-break spaces where it had plain ones. */
function withoutMargin(written: string[]): string[] {
  const plain = written.map((line) => line.replace(/^\uFEFF/, "").replace(/[\u00a0\u3000]/g, " "));
  const margin = plain.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return plain.map((line) => line.slice(margin));
}

/** The parser's HTML blocks would also swallow the Markdown under a <details>, and all that follows an open comment. */
function withComments(lines: Line[]): Line[] {
  let opened: number | undefined;
  for (const [index, { kind, text }] of lines.entries()) {
    if (kind === "text" && text.trim().startsWith("<!--")) opened ??= index;
    if (opened === undefined || !text.includes("-->")) continue;
    if (text.trim().endsWith("-->"))
      for (let at = opened; at <= index; at++) lines[at] = { kind: "comment", text: lines[at]?.text ?? "" };
    opened = undefined;
  }
  return lines;
}
