import { cpSync, existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { TUNABLE } from "../../domain/qa/prompt-revision.ts";
import { oneLine } from "../../domain/util/text.ts";
import { bullets, paragraphs, section } from "../../domain/views/documents.ts";
import { flatName } from "../../domain/views/routes.ts";
import { transcriptsFolder } from "../../journal/run-folder.ts";
import { keepPrompts, type Prompts } from "../../roles/prompts.ts";
import { remove } from "../../workspace/files.ts";
import { callsIn, isRight } from "./outcomes.ts";
import { type Disagreement, resultsOf } from "./results.ts";
import type { Trial } from "./trials.ts";

const MOST_IN_TASK = 80;

const folderOf = (app: string, repeat: number): string => `${app.replace(/[^\p{L}\p{N}_]+/gu, "-")}-${repeat}`;

/** Writes all that the tuner may see of these trials into `folder`, and returns its task. */
export async function writeTunerInput(folder: string, trials: Trial[], prompts: Prompts): Promise<string> {
  await remove(folder);
  await mkdir(folder, { recursive: true });
  keepPrompts(new Map(TUNABLE.map((name) => [name, prompts.get(name) ?? ""])), join(folder, "prompts"));
  for (const { specimen, repeat, state } of trials) {
    if (!state) continue;
    const own = join(folder, folderOf(specimen.name, repeat));
    if (existsSync(transcriptsFolder(state.runDir))) cpSync(transcriptsFolder(state.runDir), own, { recursive: true });
    cpSync(join(state.runDir, "exchange/round-1/review.md"), join(own, "review.md"));
  }
  const agreements = trials
    .flatMap(callsIn)
    .filter(isRight)
    .map(
      ({ app, id, answer, standing, why }) => `${app} ${id} ${answer.criterion} (${standing}: ${oneLine(why, 200)})`,
    );
  await writeFile(join(folder, "agreements.md"), `${bullets(agreements)}\n`);

  const { detection, disagreements } = resultsOf(trials);
  const cases = disagreements.map(caseText);
  await writeFile(join(folder, "disagreements.md"), `${paragraphs(...cases)}\n`);
  return paragraphs(
    "# Where the evaluator disagreed with the known answers",
    `It caught ${detection.caught} bugs, missed ${detection.missed} and raised ${detection.falseAlarms} false alarms.`,
    ...cases.slice(0, MOST_IN_TASK),
    cases.length > MOST_IN_TASK && "The rest are in disagreements.md.",
  );
}

function caseText({ kind, app, repeat, subject, known, said, conversation }: Disagreement): string {
  const folder = folderOf(app, repeat);
  return section(
    `${kind}: ${oneLine(subject, 2000)}`,
    bullets([
      `Known: ${oneLine(known, 1000)}`,
      `It said: ${oneLine(said, 1000)}`,
      `See ${folder}/review.md and ${folder}/${flatName(conversation)}.jsonl`,
    ]),
  );
}
