import type { Details, FileChange } from "./types.ts";

/** The files that differ between any two rounds, in either order, from what each round changed. */
export function changesBetween(changes: Details["changes"], from: number, to: number): FileChange[] {
  const net = new Map<string, FileChange>();
  for (const { round, files } of changes) {
    if (round <= Math.min(from, to) || round > Math.max(from, to)) continue;
    for (const file of files) net.set(file.path, { ...(net.get(file.path) ?? file), after: file.after });
  }
  return [...net.values()]
    .filter(({ before, after }) => before !== after)
    .map(({ path, before, after }) => (from < to ? { path, before, after } : { path, before: after, after: before }))
    .sort((first, second) => (first.path < second.path ? -1 : 1));
}
