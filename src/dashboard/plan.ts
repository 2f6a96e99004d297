import { statSync } from "node:fs";
import { UsageError } from "../domain/util/errors.ts";
import type { ActionOf } from "../domain/views/dashboard-actions.ts";
import type { Details } from "../domain/views/types.ts";
import type { RunRecord } from "../report/read/record.ts";
import { readPlan, writePlan } from "../roles/planner/plan-file.ts";

const stampOf = (file: string): string => String(statSync(file, { bigint: true }).mtimeNs);

export function planOf(record: RunRecord): Details["plan"] | undefined {
  const file = record.planFile();
  return file === undefined ? undefined : { stamp: stampOf(file), spec: readPlan(file) };
}

/** Returns the file's new stamp. */
export function savePlan(record: RunRecord, { spec, stamp }: ActionOf<"save-plan">): string {
  const file = record.planFile();
  if (!file) throw new UsageError("The run is no longer waiting for you to read its spec. Send it a note instead.");
  if (stamp !== stampOf(file))
    throw new UsageError(`${file} has changed since this page read it. Copy your edits, and reload the page.`);
  writePlan(file, spec);
  return stampOf(file);
}
