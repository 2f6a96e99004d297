import { cp } from "node:fs/promises";
import { basename } from "node:path";
import type { Mark } from "../../../domain/qa/mark.ts";
import { DIMENSIONS } from "../../../domain/qa/rubric.ts";
import { isUrl } from "../../../domain/settings/target.ts";
import type { History } from "../../../domain/state/history.ts";
import type { Round } from "../../../domain/state/ledger.ts";
import { verdictOfRound } from "../../../domain/state/status.ts";
import { messageOf, UsageError } from "../../../domain/util/errors.ts";
import { counted } from "../../../domain/util/text.ts";
import { readJournal } from "../../../journal/read.ts";
import { checkpointsFolder, snapshotFolder } from "../../../journal/run-folder.ts";
import { requireGit } from "../../../run/preflight/git.ts";
import { type Invocation, runFolders } from "../../../run/store/store.ts";
import { Checkpoints } from "../../../workspace/checkpoints.ts";
import type { Answer, Dataset, Specimen } from "../specimen.ts";

/** Each round in which the user marked the evaluator wrong is a specimen. */
export function readMarks(invocation: Invocation): Dataset {
  const specimens: Specimen[] = [];
  const notes = ["The answers are your marks. You mark only mistakes, so these are the evaluator's hardest cases."];
  let unusable = 0;
  for (const runDir of runFolders(invocation).reverse()) {
    let history: History;
    try {
      ({ history } = readJournal(runDir));
    } catch (error) {
      notes.push(`Run ${basename(runDir)} is left out: ${messageOf(error)}`);
      continue;
    }
    for (const round of history.ledger.rounds) {
      const marks = [...history.marks.values()].filter((mark) => mark.round === round.number);
      const specimen = marks.length > 0 && specimenOf(invocation, runDir, history, round, marks);
      if (specimen) specimens.push(specimen);
      else unusable += marks.length;
    }
  }
  if (unusable > 0) {
    notes.push(`Left out: ${counted(unusable, "mark")} on a design run, a bare URL or a criterion that is gone.`);
  }
  if (specimens.length === 0) {
    const how = "Open `whetstone ui`, and mark a verdict or a score as wrong.";
    throw new UsageError(["There are no marks to learn from.", ...notes.slice(1), how].join(" "));
  }
  return { name: "marks", specimens, notes };
}

function specimenOf(
  invocation: Invocation,
  runDir: string,
  history: History,
  round: Round,
  marks: Mark[],
): Specimen | undefined {
  const { start, ledger } = history;
  const { checkpoint } = round;
  if (!checkpoint || !ledger.spec || round.critique || (start.target && isUrl(start.target))) return undefined;
  const scores: Specimen["scores"] = {};
  for (const mark of marks) {
    const dimension = DIMENSIONS.find((name) => mark.about === "score" && mark.dimension === name);
    if (dimension && mark.about === "score") scores[dimension] = mark.score;
  }
  // A score is of the whole app, so it takes every criterion. A verdict takes only its own, which costs far less.
  const needsAll = Object.keys(scores).length > 0;
  const answers = verdictOfRound(history, round).criteria.flatMap(({ criterion }): Answer[] => {
    const mark = marks.find((each) => each.about === "verdict" && each.criterion === criterion.id);
    if (mark?.about === "verdict") return [{ criterion: criterion.text, passes: mark.shouldPass, reason: mark.reason }];
    return needsAll ? [{ criterion: criterion.text }] : [];
  });
  if (answers.length === 0) return undefined;
  return {
    name: `${start.id}/round-${round.number}`,
    family: start.id,
    title: ledger.spec.name,
    about: ledger.spec.overview,
    answers,
    scores,
    async layOut(folder) {
      if (start.target) return cp(snapshotFolder(runDir), folder, { recursive: true, verbatimSymlinks: true });
      const checkpoints = Checkpoints.existing(await requireGit(invocation), checkpointsFolder(runDir));
      await checkpoints.extract(checkpoint, folder);
    },
  };
}
