import { statSync } from "node:fs";
import { join, relative } from "node:path";
import { quote } from "shell-quote";
import { resumeInProgram } from "../../domain/ports/custom-mode.ts";
import { counted, oneLine } from "../../domain/util/text.ts";
import { mergeCommand } from "../../domain/views/merge-command.ts";
import type { Item, Overview } from "../../domain/views/overview.ts";
import { REPORT_FILE } from "../../domain/views/routes.ts";
import { journalFile } from "../../journal/file.ts";
import type { Flags } from "../flags.ts";
import { type Colors, colorsFor, duration, plain, printJson } from "./terminal.ts";

export const SCRIPTED_NOTICE =
  "The model is scripted and its spend is pretend. The agent, sandbox, app, browser and checks are live.";

const MOST_PASSES_SHOWN = 40;

interface Shown {
  runDir: string;
  overview: Overview;
}

export function printRun(run: Shown, { json }: Flags): void {
  if (json) printJson(run.overview.summary);
  else console.log(screen(run, colorsFor(process.stdout), process.stdout.columns || 160));
}

/** What is proved, what is not, where the app is and how to start it. */
function screen(run: Shown, { bold, dim, green, red, yellow }: Colors, width: number): string {
  const { summary, sections, isDemo } = run.overview;
  const marks = {
    good: green("✓"),
    bad: red("✗"),
    open: yellow("?"),
    opinion: "~",
    warning: yellow("!"),
    chosen: green("▸"),
    plain: "-",
  };
  const clipped = (text: string): string => plain(oneLine(text, Math.max(40, width - 6)));
  const line = ({ tone, text, detail }: Item): string =>
    `  ${marks[tone]} ${clipped(text)}${detail ? `\n    ${dim(clipped(detail))}` : ""}`;
  const blocks = sections.map(({ title, items }) => {
    const shown = items.filter(({ tone }, index) => tone !== "good" || index < MOST_PASSES_SHOWN);
    const more = items.length > shown.length ? [`    and ${items.length - shown.length} more`] : [];
    return [bold(title), ...shown.map(line), ...more].join("\n");
  });
  const tint = { passed: green, built: green, failed: red, paused: yellow, running: yellow }[summary.outcome];
  return [
    `\n${bold(tint(summary.outcome.toUpperCase()))}  ${plain(summary.reason)}`,
    ...blocks,
    facts(run)
      .flatMap(([label, text]) => (text ? `${dim(label.padEnd(8))}${plain(text)}` : []))
      .join("\n"),
    ...(isDemo ? [dim(SCRIPTED_NOTICE)] : []),
  ].join("\n\n");
}

/** A report that is older than the journal, as after a crash, would tell of an earlier outcome. */
const changedAt = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function facts({ runDir, overview }: Shown): [string, string | false | 0 | undefined][] {
  const { summary, startCommand, change, exchange, fallbackModels, moreRounds, customMode } = overview;
  const there = (command: string, dir = summary.dir): string => {
    const nearby = relative(process.cwd(), dir);
    const folder = /^(\.\.|-)/.test(nearby) ? dir : nearby;
    return folder ? `cd ${quote([folder])} && ${command}` : command;
  };
  const report = join(runDir, REPORT_FILE);
  const resume = `whetstone resume ${summary.run}`;
  const goOn = summary.outcome === "paused" ? resume : moreRounds && `${resume} --rounds ${moreRounds}`;
  return [
    ["Spent", `${overview.spent} in ${duration(overview.activeMs)}, ${counted(summary.rounds, "round")}`],
    ["Model", fallbackModels.length > 0 && `fell back to ${fallbackModels.join(", ")} for part of the run`],
    ["Record", runDir],
    ["Report", changedAt(report) >= changedAt(journalFile(runDir)) && report],
    ["Look", `whetstone ui ${summary.run}`],
    ["Checks", exchange === "checks" && join(runDir, "exchange/checks")],
    ["Gallery", exchange === "gallery" && join(runDir, "exchange")],
    ["Copy", change?.copy],
    ["App", summary.dir],
    ["Review", change?.branch && there(`git show ${change.branch}`)],
    ["Merge", change?.branch && there(mergeCommand({ ...change, branch: change.branch }), change.root)],
    ["Start", startCommand && there(startCommand)],
    ["Watch", summary.outcome === "running" && `whetstone status --follow ${summary.run}`],
    ["Go on", goOn && (customMode ? resumeInProgram(summary.run, customMode) : goOn)],
  ];
}
