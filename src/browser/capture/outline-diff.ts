import { diffArrays } from "diff";
import type { Page } from "playwright-core";
import { pathOf } from "../engine/origins.ts";
import { clip } from "../failure.ts";
import { locate } from "../targets/locate.ts";
import { outlineOf } from "./outline.ts";

const PAGE_CHARACTERS = 5000;

/** Tells a role what a page shows: all of it the first time, and afterwards only what changed. */
export class OutlineDiff {
  readonly #base: string;
  #seen: string[] | undefined;

  constructor(base: string) {
    this.#base = base;
  }

  async changes(page: Page, { whole = false } = {}): Promise<string> {
    const { lines } = await outlineOf(page);
    const earlier = whole ? undefined : this.#seen;
    this.#seen = lines;
    const place = pathOf(this.#base, page.url());
    const parts = earlier && diffArrays(earlier, lines, { maxEditLength: 400 });
    const changed = parts?.flatMap(({ added, removed, value }) => {
      if (added) return value.map((line) => `+${line}`);
      const gone = removed ? value.map((line) => `-${line.length > 80 ? `${line.slice(0, 80)}…` : line}`) : [];
      return gone.length > 6 ? [...gone.slice(0, 4), `-… and ${gone.length - 4} more lines`] : gone;
    });
    if (changed?.length === 0) return `Page ${place}: no change.`;
    if (changed && changed.join().length < lines.join().length) return `Page ${place} changed:\n${bounded(changed)}`;
    const title = JSON.stringify(clip(await page.title(), 80));
    return `Page ${place} ${title}${lines.length > 0 ? `:\n${bounded(lines)}` : " is blank."}`;
  }

  async part(page: Page, target: string): Promise<string> {
    const { lines } = await outlineOf(page, await locate(page, target));
    return `${target}:\n${bounded(lines)}`;
  }

  async find(page: Page, words: string): Promise<string> {
    const { lines } = await outlineOf(page);
    const hits = lines.flatMap((line, index) => (line.toLowerCase().includes(words.toLowerCase()) ? [index] : []));
    const around = hits.length <= 8 ? [-1, 0, 1] : [0];
    const shown = [...new Set(hits.flatMap((hit) => around.map((offset) => hit + offset)))];
    const head = `${hits.length} of ${lines.length} lines hold ${JSON.stringify(words)}`;
    const marked = shown.flatMap((index) => (lines[index] ? `${hits.includes(index) ? ">" : " "}${lines[index]}` : []));
    return hits.length > 0 ? `${head}, marked >:\n${bounded(marked)}` : `${head}.`;
  }
}

/** Keeps the start and the end, where dialogs and totals tend to be. */
function bounded(lines: string[]): string {
  const whole = lines.join("\n");
  if (whole.length <= PAGE_CHARACTERS) return whole;
  const head = whole.slice(0, PAGE_CHARACTERS * 0.75).replace(/\n.*$/, "");
  const tail = whole.slice(-PAGE_CHARACTERS * 0.25).replace(/^.*\n/, "");
  const left = lines.length - `${head}\n${tail}`.split("\n").length;
  return `${head}\n… ${left} more lines: use \`find\`, or \`target\` for one part …\n${tail}`;
}
