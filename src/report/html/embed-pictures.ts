import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { loadSharp } from "../../browser/capture/sharp.ts";
import { pictureAt } from "../read/run-files.ts";

const SMALL_WIDTH = 560;
const AT_ONCE = 8;
/** More than could fit however small they were made, so the rest are not even read. */
const MOST_PICTURES = 3000;
/** When not all fit, this share of the room still goes to the first ones at full size. */
const FULL_SIZE_SHARE = 0.3;
const ELEMENT_BYTES = 100;

export interface EmbeddedPictures {
  /** Data URLs, each with the names of the pictures that it stands for. */
  pictures: { names: string[]; url: string; isShrunk: boolean }[];
  shrunk: number;
  leftOut: number;
}

interface Original {
  names: string[];
  file: string;
  type: string;
  /** What it would take in the page. */
  cost: number;
}

/** Fits a run's pictures, given in order of importance, into so many bytes of a page. */
export async function embedPictures(runDir: string, wanted: string[], room: number): Promise<EmbeddedPictures> {
  const names = [...new Set(wanted)];
  const originals = await distinct(runDir, names);
  const allFit = originals.reduce((sum, { cost }) => sum + cost, 0) <= room;
  const pictures: EmbeddedPictures["pictures"] = [];
  let used = 0;
  for (let next = 0; next < originals.length && used <= room; next += AT_ONCE) {
    const batch = originals.slice(next, next + AT_ONCE);
    const isKeptWhole = allFit || batch.reduce((sum, { cost }) => sum + cost, used) <= room * FULL_SIZE_SHARE;
    for (const picture of await Promise.all(batch.map((each) => embed(each, isKeptWhole)))) {
      used += picture.url.length + picture.names.join(" ").length + ELEMENT_BYTES;
      if (allFit || used <= room) pictures.push(picture);
    }
  }
  const countOf = (some: EmbeddedPictures["pictures"]): number => some.flatMap((each) => each.names).length;
  return {
    pictures,
    shrunk: countOf(pictures.filter(({ isShrunk }) => isShrunk)),
    leftOut: names.length - countOf(pictures),
  };
}

/** Many checks start on the same page, so equal pictures are kept once. */
async function distinct(runDir: string, names: string[]): Promise<Original[]> {
  const byContents = new Map<string, Original>();
  for (const name of names) {
    if (byContents.size === MOST_PICTURES) break;
    const place = pictureAt(runDir, name);
    const bytes = place && (await readFile(place.file).catch(() => undefined));
    if (!place || !bytes) continue;
    const digest = createHash("sha256").update(bytes).digest("hex");
    const original = byContents.get(digest) ?? { ...place, names: [], cost: (bytes.length * 4) / 3 + ELEMENT_BYTES };
    original.names.push(name);
    original.cost += name.length + 1;
    byContents.set(digest, original);
  }
  return [...byContents.values()];
}

async function embed(
  { names, file, type }: Original,
  isKeptWhole: boolean,
): Promise<EmbeddedPictures["pictures"][number]> {
  const whole = await readFile(file);
  const small = isKeptWhole ? undefined : await shrink(whole).catch(() => undefined);
  return small && small.length < whole.length
    ? { names, url: `data:image/webp;base64,${small.toString("base64")}`, isShrunk: true }
    : { names, url: `data:${type};base64,${whole.toString("base64")}`, isShrunk: false };
}

async function shrink(picture: Buffer): Promise<Buffer> {
  const sharp = await loadSharp();
  return sharp(picture)
    .resize({ width: SMALL_WIDTH, withoutEnlargement: true })
    .webp({ quality: 50, effort: 2 })
    .toBuffer();
}
