import { existsSync, statSync } from "node:fs";
import { basename } from "node:path";
import { HTTPException } from "hono/http-exception";
import { messageOf } from "../domain/util/errors.ts";
import type { ListedRun } from "../domain/views/types.ts";
import { journalFile } from "../journal/file.ts";
import { isLocked } from "../journal/lock.ts";
import { lastOverview } from "../journal/overview-cache.ts";
import { RunRecord } from "../report/read/record.ts";
import { readRun } from "../run/store/state.ts";
import { type Invocation, runFolders } from "../run/store/store.ts";

const MOST_RECORDS_KEPT = 8;
const LONGEST_LISTED_BRIEF = 2000;

/** The stored runs, each read once and then only as it grows. */
export class Runs {
  readonly #invocation: Invocation;
  readonly #records = new Map<string, RunRecord>();
  readonly #listed = new Map<string, { stamp: string; line: ListedRun }>();

  constructor(invocation: Invocation) {
    this.#invocation = invocation;
  }

  /** An id is only ever compared with the folders that exist, so it cannot lead out of the store. */
  record(id: string): RunRecord {
    const known = this.#records.get(id);
    this.#records.delete(id);
    const record = known && existsSync(known.runDir) ? known : new RunRecord(this.#folderOf(id));
    this.#records.set(id, record);
    for (const oldest of [...this.#records.keys()].slice(0, -MOST_RECORDS_KEPT)) this.#records.delete(oldest);
    return record;
  }

  list(): ListedRun[] {
    return runFolders(this.#invocation).map((runDir) => {
      const stamp = `${statSync(journalFile(runDir)).size} ${isLocked(runDir)}`;
      const known = this.#listed.get(runDir);
      const line = known?.stamp === stamp ? known.line : lineOf(runDir);
      this.#listed.set(runDir, { stamp, line });
      return line;
    });
  }

  #folderOf(id: string): string {
    const runDir = runFolders(this.#invocation).find((each) => basename(each) === id);
    if (!runDir) throw new HTTPException(404, { message: `There is no run "${id}". It may have been pruned.` });
    return runDir;
  }
}

/** One damaged journal must not hide the other runs. */
function lineOf(runDir: string): ListedRun {
  try {
    const { summary, brief, startedAt, isDemo } = lastOverview(runDir) ?? readRun(runDir).overview;
    return { summary, brief: brief.slice(0, LONGEST_LISTED_BRIEF), startedAt, isDemo };
  } catch (error) {
    return { run: basename(runDir), damage: messageOf(error) };
  }
}
