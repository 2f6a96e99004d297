import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { UsageError } from "../../../domain/util/errors.ts";
import type { Invocation } from "../../../run/store/store.ts";
import { PLANTED_FOLDER } from "../../../sandbox/mounts.ts";
import type { Dataset, Specimen } from "../specimen.ts";
import { readMarks } from "./marked.ts";
import { ANSWERS_FILE, plantedFolders, twinsIn } from "./planted.ts";
import { LABELS_FILE, readWebTestBench } from "./web-test-bench.ts";

/** `wanted` is `planted`, `marks`, or the path of WebTestBench or of the user's own planted bugs. */
export function readDataset(invocation: Invocation, wanted: string): Dataset {
  if (wanted === "marks") return readMarks(invocation);
  if (wanted === "planted") {
    const notes = ["The bugs and answers are Whetstone's own, model-labelled, and each is shown by a replayed check."];
    return { name: wanted, specimens: plantedFolders(PLANTED_FOLDER).flatMap(twinsIn), notes, isForeign: true };
  }
  const path = resolve(invocation.cwd, wanted);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`There is no dataset "${wanted}". Give planted, marks, or the path of a folder.`);
  if (!stats.isDirectory()) {
    return basename(path) === ANSWERS_FILE ? readDataset(invocation, join(path, "..")) : readWebTestBench(path);
  }
  const specimens = plantedFolders(path).flatMap(twinsIn);
  return specimens.length > 0 ? { name: basename(path), specimens, notes: [] } : readWebTestBench(labelsIn(path));
}

function labelsIn(folder: string): string {
  if (existsSync(join(folder, LABELS_FILE))) return join(folder, LABELS_FILE);
  const [only, ...others] = readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
  if (!only) throw new UsageError(`${folder} holds neither ${LABELS_FILE} nor apps with an ${ANSWERS_FILE}.`);
  if (others.length > 0) throw new UsageError(`${folder} holds several .jsonl files. Name the one with the labels.`);
  return join(folder, only);
}

/** The specimens whose names hold one of these texts. */
export function specimensNamed({ specimens }: Dataset, parts: string[]): Specimen[] {
  const unknown = parts.find((part) => !specimens.some(({ name }) => name.includes(part)));
  if (unknown !== undefined) {
    const some = specimens.slice(0, 6).map(({ name }) => name);
    throw new UsageError(`No app's name holds "${unknown}". They are named like: ${some.join(", ")}.`);
  }
  return specimens.filter(({ name }) => parts.some((part) => name.includes(part)));
}
