import { fold } from "../../browser/failure.ts";
import { type Matcher, search } from "./compare.ts";

const LENGTH = 240;

/** The part of a long text that is most like what was wanted, or else its start. */
export function excerpt(text: string, { equals, contains, matches }: Matcher): string {
  if (text.length <= LENGTH) return text;
  const lower = text.toLowerCase();
  const wanted = fold(
    String(contains ?? equals ?? (matches && search(matches, text)?.[0]) ?? matches ?? ""),
  ).toLowerCase();
  let place = lower.indexOf(wanted);
  if (equals !== undefined && lower.startsWith(wanted.slice(0, 40))) {
    place = Math.max(
      0,
      lower.split("").findIndex((letter, index) => letter !== wanted[index]),
    );
  } else if (place < 0) {
    place = densest(lower, wanted.match(/[\p{L}\p{N}]{2,}/gu)?.slice(0, 20) ?? []);
  }
  const start = Math.max(0, Math.min(place - LENGTH / 3, text.length - LENGTH));
  return `${start > 0 ? "…" : ""}${text.slice(start, start + LENGTH)}${start + LENGTH < text.length ? "…" : ""}`;
}

/** Where most of the words stand together. A rare word says more than a common one. */
function densest(text: string, words: string[]): number {
  const placesOf = words.map((word) => [...text.matchAll(new RegExp(word, "g"))].map(({ index }) => index));
  let best = { place: 0, score: 0 };
  for (const place of placesOf.flatMap((places) => places.slice(0, 100))) {
    const near = text.slice(Math.max(0, place - 40), place + 80);
    const score = words.reduce(
      (sum, word, index) => sum + (near.includes(word) ? word.length / Math.sqrt(placesOf[index]?.length ?? 1) : 0),
      0,
    );
    if (score > best.score) best = { place, score };
  }
  return best.place;
}
