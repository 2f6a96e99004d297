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

const HEADING = /^(#{1,6})\s+(.*)$/;
const FENCE = /^(```|~~~)/;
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
    const depth = depthOf(block);
    if (depth === undefined) {
      for (const sentence of FENCE.test(block) || block.startsWith("|") ? [block] : sentencesOf(block)) add(sentence);
      continue;
    }
    const title = block.slice(depth).trim();
    const next = blocks[index + 1];
    headings = headings.filter((above) => above.depth < depth);
    // A heading with nothing under it is all that says what it asks for.
    const isBare = next === undefined || (depthOf(next) ?? Number.POSITIVE_INFINITY) <= depth;
    if (isBare || title.length > LONGEST_PASSAGE) add(title);
    else headings.push({ depth, title });
  }
  return passages;
}

const depthOf = (block: string): number | undefined => HEADING.exec(block)?.[1]?.length;

/** The brief's lines, with wrapped ones joined again and each piece of code kept together. */
function blocksOf(brief: string): string[] {
  const blocks: string[] = [];
  let isInFence = false;
  let previous = "";
  for (const raw of brief.split(/\r\n?|\n/)) {
    const line = raw.trim();
    const isWrapped =
      previous.length >= SHORTEST_WRAPPED_LINE &&
      /^[^#|].*[^.!?:;]$/.test(previous) &&
      /^\p{Ll}+\b(?![.)])/u.test(line);
    if (isInFence) blocks[blocks.length - 1] += `\n${raw}`;
    else if (isWrapped) blocks[blocks.length - 1] += ` ${line}`;
    else blocks.push(line);
    if (FENCE.test(line)) isInFence = !isInFence;
    previous = FENCE.test(line) ? "" : line;
  }
  return blocks.filter((block) => HAS_WORDS.test(block));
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
