import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { pictureAt } from "./run-files.ts";

const SMALL_WIDTH = 560;
const AT_ONCE = 8;
/** When not all fit, this share of the room still goes to the first ones at full size. */
const FULL_SIZE_SHARE = 0.3;

export interface Album {
  /** Data URLs, each with the names of the pictures that it stands for. */
  pictures: { names: string[]; url: string }[];
  shrunk: number;
  leftOut: number;
}

interface Original {
  names: string[];
  type: string;
  bytes: Buffer;
}

/** What a picture takes in the page, with its element. */
const costOf = ({ names, bytes }: Original): number => Math.ceil((bytes.length * 4) / 3) + names.join(" ").length + 100;

/** Fits a run's pictures, given in order of importance, into so many bytes of a page. */
export async function albumOf(runDir: string, names: string[], room: number): Promise<Album> {
  const { originals, unread } = await readOriginals(runDir, names, room);
  const allFit = unread === 0 && originals.reduce((sum, each) => sum + costOf(each), 0) <= room;
  const album: Album = { pictures: [], shrunk: 0, leftOut: unread };
  let used = 0;
  for (let next = 0; next < originals.length; next += AT_ONCE) {
    const batch = originals.slice(next, next + AT_ONCE);
    const fullCost = batch.reduce((sum, each) => sum + costOf(each), used);
    const isKeptWhole = allFit || album.leftOut > unread || fullCost <= room * FULL_SIZE_SHARE;
    for (const picture of isKeptWhole ? batch : await Promise.all(batch.map(shrink))) {
      if (album.leftOut > unread || used + costOf(picture) > room) {
        album.leftOut += picture.names.length;
        continue;
      }
      used += costOf(picture);
      if (!batch.includes(picture)) album.shrunk += picture.names.length;
      album.pictures.push({
        names: picture.names,
        url: `data:${picture.type};base64,${picture.bytes.toString("base64")}`,
      });
    }
  }
  return album;
}

/** Many checks start on the same page, so equal pictures are kept once. What could never fit is not read. */
async function readOriginals(
  runDir: string,
  names: string[],
  room: number,
): Promise<{ originals: Original[]; unread: number }> {
  const byContents = new Map<string, Original>();
  let [read, unread] = [0, 0];
  for (const name of new Set(names)) {
    const place = read < room * 12 ? pictureAt(runDir, name) : undefined;
    const bytes = place && (await readFile(place.file).catch(() => undefined));
    if (!place || !bytes) {
      unread += 1;
      continue;
    }
    const digest = createHash("sha1").update(bytes).digest("hex");
    const known = byContents.get(digest);
    if (known) known.names.push(name);
    else byContents.set(digest, { names: [name], type: place.type, bytes });
    read += known ? 0 : bytes.length;
  }
  return { originals: [...byContents.values()], unread };
}

async function shrink(original: Original): Promise<Original> {
  const { default: sharp } = await import("sharp");
  const small = sharp(original.bytes).resize({ width: SMALL_WIDTH, withoutEnlargement: true });
  const bytes = await small
    .webp({ quality: 50, effort: 0 })
    .toBuffer()
    .catch(() => original.bytes);
  return bytes.length < original.bytes.length ? { ...original, type: "image/webp", bytes } : original;
}
