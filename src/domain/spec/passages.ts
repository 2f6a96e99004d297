import { linesOf } from "./markdown.ts";

/** One sentence, list item or table row of a brief: the smallest part that could be a requirement. */
export interface Passage {
  /** Its place in the brief, from 1. */
  number: number;
  /** The headings above it, outermost first. */
  under: string[];
  text: string;
}

const LONGEST_PASSAGE = 1500;
/** A shorter line was ended on purpose, not by an editor's margin. */
const SHORTEST_WRAPPED_LINE = 50;

const LANGUAGE = /^[\w+#.-]*\s*/;
const HAS_WORDS = /[\p{L}\p{N}]/u;
const SENTENCE_END = /(?<=[.!?])\s+(?=\p{Lu})|(?<=[。！？])(?![”」』）])/u;
const PIECE = new RegExp(`.{1,${LONGEST_PASSAGE}}`, "gsu");

/** Cuts a brief up so that every word of it is in a passage, or in a heading above one. */
export function passagesOf(brief: string): Passage[] {
  const passages: Passage[] = [];
  let headings: { depth: number; title: string }[] = [];
  const add = (text: string): void => {
    const under = headings.map(({ title }) => title);
    for (const piece of text.match(PIECE) ?? []) passages.push({ number: passages.length + 1, under, text: piece });
  };
  const blocks = blocksOf(brief);
  for (const [index, block] of blocks.entries()) {
    const { depth, text: title } = block;
    if (depth === undefined) {
      for (const sentence of block.isWhole ? [block.text] : sentencesOf(block.text)) add(sentence);
      continue;
    }
    const next = blocks[index + 1];
    headings = headings.filter((above) => above.depth < depth);
    // A heading with nothing under it is all that says what it asks for.
    const isBare = next === undefined || (next.depth ?? Number.POSITIVE_INFINITY) <= depth;
    if (isBare || title.length > LONGEST_PASSAGE) add(title);
    else headings.push({ depth, title });
  }
  return passages;
}

interface Block {
  text: string;
  /** Code and rows are not cut into sentences. */
  isWhole?: boolean;
  /** Set for a heading. */
  depth?: number;
}

/** The brief's lines, with wrapped ones joined again, and code kept together up to a blank line. */
function blocksOf(brief: string): Block[] {
  const blocks: Block[] = [];
  let isInCode = false;
  let isUnfinished = false;
  for (const line of linesOf(brief)) {
    const text = line.kind === "fence" ? line.info.replace(LANGUAGE, "") : line.text.trim().replaceAll("\u00a0", " ");
    const isCode = line.kind === "code" || line.kind === "fence";
    const isWhole = isCode || line.kind === "row" || text.startsWith("|");
    const last = blocks.at(-1);
    if (line.kind === "heading") blocks.push({ text: line.title, depth: line.depth });
    else if (last && line.kind === "code" && isInCode && text) last.text += `\n${line.text}`;
    else if (last && isUnfinished && !isWhole && /^\p{Ll}+\b(?![.)])/u.test(text)) last.text += ` ${text}`;
    else blocks.push({ text, isWhole });
    isInCode = isCode && text !== "";
    isUnfinished =
      line.kind !== "heading" && !isWhole && text.length >= SHORTEST_WRAPPED_LINE && !/[.!?:;]$/.test(text);
  }
  return blocks.filter(({ text }) => HAS_WORDS.test(text));
}

/** A label such as "REQ-4." or "- 2." ends like a sentence, and belongs to the one after it. */
function sentencesOf(block: string): string[] {
  const sentences: string[] = [];
  let isLabel = false;
  for (const part of block.split(SENTENCE_END)) {
    if (isLabel) sentences[sentences.length - 1] += ` ${part}`;
    else sentences.push(part.trim());
    isLabel = /^(\W+ )?[!-~]+$/.test(part) || /\b(e\.g|i\.e|vs|Mrs?|Dr|No)\.$/.test(part);
  }
  return sentences.filter((sentence) => HAS_WORDS.test(sentence));
}
