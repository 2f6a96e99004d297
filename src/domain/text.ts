/** The start of a text on one line, for a list or a progress line. */
export function oneLine(text: string, limit: number): string {
  const line = text
    .slice(0, limit * 4)
    .replace(/\s+/g, " ")
    .trim();
  return line.length > limit ? `${wholeCharacters(line.slice(0, limit - 1))}…` : line;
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

export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours > 0) return `${hours} h ${minutes} min`;
  return minutes > 0 ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
}
