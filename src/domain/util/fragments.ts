const CHUNK = 10;
/** Any stretch of this length holds a whole chunk, wherever it starts. */
export const SHORTEST_FRAGMENT = 2 * CHUNK;

const LONG_STRETCH = 200;
const BASE = 31;
const LEAVING = Array.from({ length: CHUNK }).reduce<number>((power) => Math.imul(power, BASE), 1);
const FILTER_BITS = 0xfffff;

interface Entry<Owner> {
  text: string;
  owner: Owner;
}

export interface Fragment<Owner> {
  start: number;
  end: number;
  owner: Owner;
  /** Whether all of the indexed text is there. */
  isWhole: boolean;
}

/** Finds the long stretches that a text shares with any of many others, in one pass with a rolling hash. */
export class FragmentIndex<Owner> {
  readonly #chunks = new Map<number, { entry: Entry<Owner>; offset: number }[]>();
  /** Spares nearly every position a look-up in the map. */
  #filter?: Uint8Array;

  add(text: string, owner: Owner): void {
    const entry = { text, owner };
    this.#filter ??= new Uint8Array(FILTER_BITS + 1);
    for (let offset = 0; offset + CHUNK <= text.length; offset += CHUNK) {
      let hash = 0;
      for (let at = offset; at < offset + CHUNK; at++) hash = (Math.imul(hash, BASE) + text.charCodeAt(at)) | 0;
      const places = this.#chunks.get(hash) ?? [];
      // Of a chunk that repeats, the first place is enough to find the whole.
      if (places.at(-1)?.entry !== entry) places.push({ entry, offset });
      this.#chunks.set(hash, places);
      this.#filter[hash & FILTER_BITS] = 1;
    }
  }

  find(text: string): Fragment<Owner>[] {
    const filter = this.#filter;
    if (!filter || text.length < SHORTEST_FRAGMENT) return [];
    const found: Fragment<Owner>[] = [];
    const followed = new Map<Entry<Owner>, { shift: number; start: number; end: number }>();
    for (let last = 0, hash = 0; last < text.length; last++) {
      const leaving = last < CHUNK ? 0 : Math.imul(text.charCodeAt(last - CHUNK), LEAVING);
      hash = (Math.imul(hash, BASE) + text.charCodeAt(last) - leaving) | 0;
      if (!filter[hash & FILTER_BITS] || last < CHUNK - 1) continue;
      for (const { entry, offset } of this.#chunks.get(hash) ?? []) {
        let [start, end] = [last + 1 - CHUNK, last + 1 - CHUNK];
        const shift = start - offset;
        const known = followed.get(entry);
        // A text that repeats itself would otherwise be followed anew from each position.
        if (known && last < known.end && (known.shift === shift || known.end - known.start > LONG_STRETCH)) continue;
        while (start > 0 && text[start - 1] === entry.text[start - 1 - shift]) start--;
        while (end < text.length && text[end] === entry.text[end - shift]) end++;
        followed.set(entry, { shift, start, end });
        if (end - start >= SHORTEST_FRAGMENT)
          found.push({ start, end, owner: entry.owner, isWhole: end - start === entry.text.length });
      }
    }
    return found;
  }
}
