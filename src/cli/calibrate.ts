import { dollars } from "../domain/state/spend.ts";
import { UsageError } from "../domain/util/errors.ts";
import { counted, oneLine } from "../domain/util/text.ts";
import { calibrate } from "../lab/calibration/calibrate.ts";
import type { Calibration } from "../lab/calibration/calibration.ts";
import { detectionOf } from "../lab/calibration/measures.ts";
import { callsIn } from "../lab/calibration/outcomes.ts";
import { comparisonSection, type Section, sectionsOf } from "../lab/calibration/tables.ts";
import type { Trial } from "../lab/calibration/trials.ts";
import { writeReportOnClose } from "../report/write-on-close.ts";
import { loadSettings } from "../run/input/settings.ts";
import { EXIT_CODES, type Flags, invocation, settingsIn, stopSignal } from "./flags.ts";
import { sayAppWarnings } from "./output/app-warnings.ts";
import { aligned, colorsFor, plain, printJson, say } from "./output/terminal.ts";

interface CalibrateFlags extends Flags {
  repeats: number;
  parallel: number;
  only?: string[];
  tune?: boolean;
  holdOut?: string[];
}

const MOST_REPEATS = 20;

export async function calibrateCommand(dataset: string, flags: CalibrateFlags): Promise<void> {
  const { dir, only, repeats, parallel, holdOut } = flags;
  if (holdOut && !flags.tune) throw new UsageError("--hold-out is for --tune.");
  if (only?.length === 0) throw new UsageError("--only names no app.");
  if (repeats > MOST_REPEATS) throw new UsageError(`--repeats is at most ${MOST_REPEATS}.`);
  const settings = loadSettings(invocation(), settingsIn(flags), flags.config);
  await sayAppWarnings({ ...settings, login: undefined });
  const calibration = await calibrate(
    {
      ...{ dataset, dir, only, repeats, parallel, settings },
      tune: flags.tune ? { holdOut } : undefined,
      onOpen({ dir, model, apps, trials, spentUsd }) {
        say(`Calibrating ${model} on ${counted(apps, "app")}, in ${counted(trials, "trial")}, in ${dir}`);
        const spent = spentUsd > 0 ? `, of which ${dollars(spentUsd)} is spent` : "";
        say(`The cap is ${dollars(settings.budget)} in all${spent}. Ctrl-C pauses, and the same command goes on.`);
      },
      onTrial: (trial) => trial.setback?.kind !== "paused" && say(trialLine(trial)),
    },
    { ...invocation(), signal: stopSignal(), onClose: writeReportOnClose },
  );
  if (flags.json) printJson(calibration);
  else printCalibration(calibration);
  process.exitCode = calibration.outcome === "paused" ? EXIT_CODES.paused : 0;
}

function trialLine(trial: Trial): string {
  const { caught, missed, falseAlarms } = detectionOf(callsIn(trial));
  const result = trial.setback
    ? `left out. ${oneLine(trial.setback.reason, 200)}`
    : `${caught} of ${counted(caught + missed, "bug")} caught, ${counted(falseAlarms, "false alarm")}`;
  return `${trial.specimen.name}, repeat ${trial.repeat}: ${result}`;
}

function printCalibration(calibration: Calibration): void {
  const { tuning, disagreements, unfinished, notes, reason, report, trials } = calibration;
  const { bold } = colorsFor(process.stdout);
  const sections: Section[] = [
    ...(trials > 0 ? sectionsOf(calibration) : []),
    ...(tuning?.comparison ? [comparisonSection(tuning.comparison)] : []),
  ];
  for (const { title, rows, sentences } of sections) {
    console.log(`\n${bold(title)}\n${plain([...aligned(rows), ...sentences].join("\n"))}`);
  }
  const closing = [
    ...notes,
    unfinished.length > 0 && `Not counted: ${counted(unfinished.length, "trial")} that did not finish.`,
    tuning?.conclusion,
    tuning?.offer &&
      `\n${tuning.offer.diff}\nTo take it, put this in your settings:\n  prompts: ${tuning.offer.prompts}\n`,
    `${counted(disagreements.length, "disagreement")}, each with its transcript: ${report}`,
    reason && `Paused. ${reason} The same command goes on.`,
  ];
  console.log(`\n${plain(closing.filter(Boolean).join("\n"))}`);
}
