import { journalStamp, keepListing, type Listing, lastListing } from "../../journal/overview-cache.ts";

/** A run's line in a list. Its journal is read only if that has changed since it last was. */
export async function listingOf(runDir: string): Promise<Listing> {
  const known = lastListing(runDir);
  if (known) return known;
  // Taken first, so that a line which is added during the read makes the cache stale.
  const stamp = journalStamp(runDir);
  const { overview } = (await import("./state.ts")).readRun(runDir);
  if (overview.summary.outcome !== "running") keepListing(runDir, overview, stamp);
  return overview;
}
