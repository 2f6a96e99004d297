import type { ReactNode } from "react";

export const patternFor = (sought: string): RegExp => new RegExp(`(${sought.replace(/[^\w\s]/g, "\\$&")})`, "i");

export function Highlighted({ text, sought }: { text: string; sought: string }): ReactNode {
  if (!sought.trim()) return text;
  return text.split(patternFor(sought.trim())).map((piece, index) =>
    // biome-ignore lint/suspicious/noArrayIndexKey: the pieces have no other identity
    index % 2 === 1 ? <mark key={index}>{piece}</mark> : piece,
  );
}
