import { useSyncExternalStore } from "react";

function subscribe(onChange: () => void): () => void {
  addEventListener("hashchange", onChange);
  return () => removeEventListener("hashchange", onChange);
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** The parts of the address after `#`. A report is a file, so the rest of its URL cannot change. */
export function useAddress(): string[] {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return hash.slice(1).split("/").filter(Boolean).map(decoded);
}

export const numberIn = (part: string | undefined): number | undefined =>
  part === undefined ? undefined : Number(part);
