import { useLayoutEffect, useSyncExternalStore } from "react";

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

const useHash = (): string => useSyncExternalStore(subscribe, () => location.hash);

/** The parts of the address after `#`. A report is a file, so the rest of its URL cannot change. */
export function useAddress(): string[] {
  const [path = ""] = useHash().split("?");
  return path.slice(1).split("/").filter(Boolean).map(decoded);
}

/** What the address says after its `?`, such as a filter, so that Back and a copied address keep it. */
export const useOption = (name: string): string => new URLSearchParams(useHash().split("?")[1]).get(name) ?? "";

// Every way to another address but Back and Forward begins with a click, also from the keyboard.
addEventListener("click", () => history.replaceState({ top: scrollY }, ""), true);

/** Starts each page at its top, and one that is returned to where it was left. */
export function useScrollOf(page: string | undefined): void {
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is for when the page changes
  useLayoutEffect(() => void scrollTo(0, history.state?.top ?? 0), [page]);
}

export const numberIn = (part: string | undefined): number | undefined =>
  part === undefined ? undefined : Number(part);
