import { existsSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type Invocation, storeFolder } from "../../../run/store/store.ts";
import { holdsStudy, madeFolder, readStudy, type Study } from "../folder.ts";

// A worker finds a study through a link in the run store, so Temporal never holds a path, and whoever can reach
// Temporal can start only work that someone with the store has laid out.

export function offerStudy({ id, dir, store }: Study): void {
  const link = join(madeFolder(join(store, "studies")), id);
  if (existsSync(link)) return;
  rmSync(link, { force: true });
  symlinkSync(dir, link);
}

/** The study's folder, if this machine sees both it and its run store at the paths where it began. */
export function findStudy(invocation: Invocation, id: string): string | undefined {
  const link = join(storeFolder(invocation), "studies", id);
  if (!/^[0-9a-f]+$/.test(id) || !holdsStudy(link)) return undefined;
  const { dir, store } = readStudy(link);
  return realpathSync(link) === dir && realpathSync(storeFolder(invocation)) === store ? dir : undefined;
}
