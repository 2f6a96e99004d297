import { createInterface } from "node:readline";
import { UsageError } from "../domain/util/errors.ts";
import { counted } from "../domain/util/text.ts";
import { findPrunable, type Prunable, prune as pruneOne } from "../run/store/prune.ts";
import { readRun } from "../run/store/state.ts";
import { type Flags, invocation } from "./flags.ts";
import { readEachRun, row } from "./list.ts";
import { plain, printJson } from "./output/terminal.ts";

export async function prune(names: string[], flags: Flags & { all?: boolean }): Promise<void> {
  const found = await findPrunable(invocation(), await readEachRun(readRun));
  const isOffered = ({ loss, state }: Prunable): boolean =>
    !loss || (flags.all === true && state?.summary.outcome !== "paused");
  const offered = names.length > 0 ? [...new Set(names.map((name) => named(found, name)))] : found.filter(isOffered);
  const kept = names.length > 0 ? [] : found.filter((each) => !offered.includes(each));
  if (kept.length > 0) {
    const lines = kept.map((each) => `  ${line(each, "Kept, because")}`).join("\n");
    console.error(`${lines}\nTo delete one of these all the same, name it: whetstone prune ${kept[0]?.id}\n`);
  }
  for (const [index, each] of offered.entries()) console.error(`${index + 1}. ${line(each, "Mind that")}`);

  const deleted: string[] = [];
  const chosen = offered.length === 0 || flags.yes ? offered : await choose(offered);
  for (const each of chosen) if (await pruneOne(invocation(), each)) deleted.push(each.id);
  if (flags.json) printJson({ deleted, kept: kept.map(({ id, loss }) => ({ run: id, reason: loss })) });
  else console.log(`Deleted ${counted(deleted.length, "run")}.`);
}

function named(found: Prunable[], name: string): Prunable {
  const [match, another] = found.filter(({ id }) => name !== "" && id.endsWith(name));
  if (match && !another) return match;
  throw new UsageError(
    `${another ? "More than one run is" : "No run that has stopped is"} named "${name}", so nothing was deleted. See \`whetstone list\`.`,
  );
}

function line({ id, state, loss }: Prunable, lead: string): string {
  return `${state ? row(state.overview) : `${plain(id)}  a copy of a repository`}${loss ? `\n     ${lead} ${plain(loss)}.` : ""}`;
}

async function choose(offered: Prunable[]): Promise<Prunable[]> {
  process.stderr.write(
    `Delete the journals, checkpoints, transcripts and copies of ${counted(offered.length, "run")}? The apps stay. [y/N, or the numbers of some] `,
  );
  const lines = createInterface({ input: process.stdin });
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  const answer: string = value.trim();
  if (/^y(es)?$/i.test(answer)) return offered;
  if (/^(no?)?$/i.test(answer)) return [];
  const chosen = answer
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((word) => {
      const each = /^\d+$/.test(word) && offered[Number(word) - 1];
      if (each) return each;
      throw new UsageError(`"${word}" is not a number from 1 to ${offered.length}, so nothing was deleted.`);
    });
  return [...new Set(chosen)];
}
