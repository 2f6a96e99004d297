import { stripVTControlCharacters } from "node:util";

/** Text from a brief, a model or an app must not be able to drive a terminal, or to reorder what is shown. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}
