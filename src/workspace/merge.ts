import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Conflict } from "../domain/spec/task.ts";
import { remove } from "./files.ts";
import type { Entry, ObjectStore } from "./object-store.ts";
import { parentsOf } from "./paths.ts";

// `git merge-tree` would do much of this, but only from git 2.38, and it would merge lock files line by line.

/** Where two versions cannot share a path, the displaced one gets this ending. */
export const UNMERGED = ".unmerged";
const LABELS = ["your work", "before", "merged meanwhile"];
const MARKER = `^(<{7} ${LABELS[0]}|>{7} ${LABELS[2]})`;
const LOCK_FILE =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|packages\.lock\.json|go\.sum|[^/]+\.lockb?)$/;
const MIGRATION = /^(.*?(^|\/)(migrations?|migrate|alembic|drizzle))\//i;

export interface Merge {
  checkpoint: string;
  conflicts: Conflict[];
}

/** Two checkpoints, and the one that both began from. */
export interface Sides {
  base: string;
  own: string;
  other: string;
}

type Files = Map<string, Entry>;

const isSame = (first?: Entry, second?: Entry): boolean => first?.blob === second?.blob && first?.mode === second?.mode;
const isLink = (entry?: Entry): boolean => entry?.mode === "120000";

/** A three-way merge of whole trees. It touches no folder, and runs nothing that the trees configure. */
export async function mergeTrees(objects: ObjectStore, scratch: string, sides: Sides): Promise<Merge> {
  if (sides.own === sides.base || sides.own === sides.other) return { checkpoint: sides.other, conflicts: [] };
  if (sides.other === sides.base) return { checkpoint: sides.own, conflicts: [] };
  const filesOf = async (tree: string): Promise<Files> =>
    new Map((await objects.entriesOf(tree)).map((entry) => [entry.path, entry]));
  const [base, own, other] = await Promise.all([filesOf(sides.base), filesOf(sides.own), filesOf(sides.other)]);
  const merged: Files = new Map();
  const conflicts: Conflict[] = [];
  const keep = (entry?: Entry): void => void (entry && merged.set(entry.path, entry));
  const displace = (entry: Entry): void => {
    let path = entry.path + UNMERGED;
    while (own.has(path) || other.has(path) || merged.has(path)) path += UNMERGED;
    keep({ ...entry, path });
    conflicts.push({ path: entry.path, kind: "displaced" });
  };

  for (const path of new Set([...own.keys(), ...other.keys()])) {
    const [before, mine, theirs] = [base.get(path), own.get(path), other.get(path)];
    if (isSame(mine, theirs) || isSame(before, mine)) keep(theirs);
    else if (isSame(before, theirs)) keep(mine);
    else if (!mine || !theirs) {
      keep(mine ?? theirs);
      conflicts.push({ path, kind: "deleted" });
    } else if (LOCK_FILE.test(path)) {
      keep(theirs);
      conflicts.push({ path, kind: "lock" });
    } else {
      const text = [before, mine, theirs].some(isLink)
        ? undefined
        : await mergeText(objects, scratch, [mine, before, theirs]);
      keep(text ? { path, blob: text.blob, mode: mine.mode === before?.mode ? theirs.mode : mine.mode } : theirs);
      if (!text) displace(mine);
      else if (!text.isClean) conflicts.push({ path, kind: "lines" });
    }
  }
  for (const folder of new Set([...merged.keys()].flatMap(parentsOf))) {
    const file = merged.get(folder);
    if (file && merged.delete(folder)) displace(file);
  }
  const theirFolders = foldersOfNewMigrations(other, [base, own]);
  for (const path of foldersOfNewMigrations(own, [base, other]))
    if (theirFolders.has(path)) conflicts.push({ path, kind: "migrations" });
  return { checkpoint: await objects.treeOf([...merged.values()]), conflicts };
}

function foldersOfNewMigrations(side: Files, rest: Files[]): Set<string> {
  const added = [...side.keys()].filter((path) => !rest.some((files) => files.has(path)));
  return new Set(added.flatMap((path) => MIGRATION.exec(path)?.[1] ?? []));
}

/** `versions` are in the order of `LABELS`. Returns nothing where one of them is no text. */
async function mergeText(
  objects: ObjectStore,
  scratch: string,
  versions: (Entry | undefined)[],
): Promise<{ blob: string; isClean: boolean } | undefined> {
  const folder = await mkdtemp(join(scratch, "merge-"));
  const files = versions.map((_, index) => join(folder, String(index)));
  try {
    for (const [index, entry] of versions.entries()) {
      const bytes = entry ? await objects.bytesOf(entry.blob) : Buffer.of();
      if (bytes.includes(0)) return undefined;
      await writeFile(join(folder, String(index)), bytes);
    }
    const isClean = await objects.succeeds(["merge-file", ...LABELS.flatMap((label) => ["-L", label]), ...files]);
    return { blob: await objects.run(["hash-object", "-w", "--no-filters", join(folder, "0")]), isClean };
  } finally {
    await remove(folder);
  }
}

/** The conflicts that an earlier merge left in a checkpoint, and that are still there. */
export async function unresolvedIn(objects: ObjectStore, checkpoint: string): Promise<Conflict[]> {
  const marked = await objects.list(["grep", "-I", "-l", "-z", "-E", MARKER, checkpoint]);
  const displaced = (await objects.entriesOf(checkpoint)).filter(({ path }) => path.endsWith(UNMERGED));
  return [
    ...marked.map((name) => ({ path: name.slice(checkpoint.length + 1), kind: "lines" as const })),
    ...displaced.map(({ path }) => ({ path: path.slice(0, -UNMERGED.length), kind: "displaced" as const })),
  ];
}
