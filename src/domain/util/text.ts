import { eastAsianWidth } from "get-east-asian-width";

/** The start of a text on one line, within `limit` columns of a terminal, where a Chinese character takes two. */
export function oneLine(text: string, limit: number): string {
  const line = text
    .slice(0, limit * 4)
    .replace(/\s+/g, " ")
    .trim();
  let columns = 0;
  let kept = "";
  for (const character of line) {
    columns += eastAsianWidth(character.codePointAt(0) ?? 0);
    if (columns > limit) return `${wholeCharacters(kept)}…`;
    if (columns < limit) kept += character;
  }
  return line;
}

/** The end of a log, where its error usually is. */
export function tail(text: string, limit: number): string {
  return text.length > limit ? `…${wholeCharacters(text.slice(-limit))}` : text;
}

/** Half of a surrogate pair makes the model service refuse a whole request. */
export function wholeCharacters(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\uFFFD");
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** The first few names, and how many more there are. */
export function someOf(names: readonly string[], most = 5): string {
  return `${names.slice(0, most).join(", ")}${names.length > most ? ` and ${names.length - most} more` : ""}`;
}

export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours > 0) return `${hours} h ${minutes} min`;
  return minutes > 0 ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
}
