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
/** The fence, then its language and attributes. One that is missed would turn all that follows its twin into code. */
const FENCE = /^(`{3,}(?![^`]*`)|~{3,}(?![^~]*~))\s*[\w+#.-]*\s*(.*)$/;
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
      for (const sentence of block.isCode || block.text.startsWith("|") ? [block.text] : sentencesOf(block.text))
        add(sentence);
      continue;
    }
    const title = block.text.slice(depth).trim();
    const next = blocks[index + 1];
    headings = headings.filter((above) => above.depth < depth);
    // A heading with nothing under it is all that says what it asks for.
    const isBare = next === undefined || (depthOf(next) ?? Number.POSITIVE_INFINITY) <= depth;
    if (isBare || title.length > LONGEST_PASSAGE) add(title);
    else headings.push({ depth, title });
  }
  return passages;
}

interface Block {
  text: string;
  isCode: boolean;
}

const depthOf = ({ text, isCode }: Block): number | undefined => (isCode ? undefined : HEADING.exec(text)?.[1]?.length);

/** The brief's lines, with wrapped ones joined again, and code kept together up to a blank line. */
function blocksOf(brief: string): Block[] {
  const blocks: Block[] = [];
  let openFence: string | undefined;
  let previous = "";
  for (const raw of brief.split(/\r\n?|\n/)) {
    const [whole, fence, attributes = ""] = FENCE.exec(raw.trim()) ?? [];
    const isFence = openFence ? whole === fence && fence?.startsWith(openFence) : fence !== undefined;
    if (isFence) {
      openFence = openFence ? undefined : fence;
      previous = "";
    }
    const isCode = openFence !== undefined;
    const line = isFence ? attributes : raw.trim();
    const last = blocks.at(-1);
    const isUnfinished = previous.length >= SHORTEST_WRAPPED_LINE && /^[^#|].*[^.!?:;]$/.test(previous);
    if (last && isCode && previous && line) last.text += `\n${raw}`;
    else if (last && isUnfinished && /^\p{Ll}+\b(?![.)])/u.test(line)) last.text += ` ${line}`;
    else blocks.push({ text: line, isCode });
    previous = line;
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
