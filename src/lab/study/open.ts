import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dollars } from "../../domain/state/spend.ts";
import { messageOf, UsageError } from "../../domain/util/errors.ts";
import { takeLock } from "../../journal/lock.ts";
import { chooseWorkspace } from "../../run/input/workspace-folder.ts";
import { type Invocation, storeFolder } from "../../run/store/store.ts";
import { releaseIdleReservations } from "./budget.ts";
import { holdsStudy, isFinished, madeFolder, readStudy, type Study, writeStudy } from "./folder.ts";
import { gatherStudyMaterials } from "./materials.ts";
import { changesBetween, type Plan } from "./plan.ts";

/** What a start that was cut short may have left. */
const LEFT_BY_A_START = ["lock", "materials", "study.json.new", ".DS_Store"];

/** Checks all that can be checked without making anything. Returns how to keep the materials of a new study. */
export function checkStudy(invocation: Invocation, dir: string, plan: Plan): ((dir: string) => void) | undefined {
  if (holdsStudy(dir)) return void requireSameDesign(readStudy(dir).plan, plan, dir);
  chooseWorkspace(invocation, "", dir);
  const names = existsSync(dir) ? readdirSync(dir).filter((name) => name !== ".DS_Store") : [];
  if (names.length > 0 && !(names.includes("lock") && names.every((name) => LEFT_BY_A_START.includes(name))))
    throw new UsageError(`${dir} already holds files, and no study. Give --dir a new or empty folder.`);
  const dearest = Math.max(...plan.variants.map(({ settings }) => settings.budget));
  if (plan.budget < dearest + plan.grader.budget) {
    throw new UsageError(
      `The cap of ${dollars(plan.budget)} cannot cover one cell, which may take ${dollars(dearest)} to build and ${dollars(plan.grader.budget)} to grade. Raise \`budget\`, or lower \`settings.budget\` and \`grader.budget\`.`,
    );
  }
  return gatherStudyMaterials(invocation, plan);
}

function requireSameDesign(begun: Plan, wanted: Plan, dir: string): void {
  const changes = changesBetween(begun, wanted);
  // Leaving out finished cells would be a way to choose the answer.
  if (wanted.repeats < begun.repeats) changes.push("repeats");
  if (changes.length === 0) return;
  throw new UsageError(
    `The study in ${dir} began with other values for: ${changes.join(", ")}. Its results would not be comparable with new ones.\nGo on with it as it began (whetstone study ${dir}), or start anew with another --dir.`,
  );
}

/** Begins a study in a folder or goes on with the one there, and keeps other commands out of it until `close`. */
export async function openStudy(
  invocation: Invocation,
  given: string,
  plan: Plan,
): Promise<{ study: Study; close(): void }> {
  checkStudy(invocation, given, plan);
  const [dir = "", store = ""] = [given, storeFolder(invocation)].map(writableFolder);
  const close = await takeLock(dir);
  if (!close) throw new UsageError(`The study in ${dir} is already running in another process.`);
  try {
    // Again, now that no other process can be making it.
    checkStudy(invocation, dir, plan)?.(dir);
    const begun = holdsStudy(dir) ? readStudy(dir) : { format: 1 as const, id: newId(), dir, store };
    const study = { ...begun, dir, plan };
    if (begun.dir !== dir || begun.store !== store) {
      if (!isFinished(study))
        throw new UsageError(
          `This study can go on only where it began: in ${begun.dir}, with WHETSTONE_HOME=${begun.store}.`,
        );
      return { study, close };
    }
    writeStudy(study);
    await releaseIdleReservations(dir);
    return { study, close };
  } catch (error) {
    close();
    throw error;
  }
}

const newId = (): string => crypto.randomUUID().replaceAll("-", "").slice(0, 12);

function writableFolder(path: string): string {
  try {
    return existsSync(path) ? realpathSync(path) : madeFolder(path);
  } catch (error) {
    throw new UsageError(`${path} cannot be created: ${messageOf(error)}.`);
  }
}
