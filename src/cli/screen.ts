import { join, relative } from "node:path";
import { quote } from "shell-quote";
import { dollars, type Spend } from "../domain/cost.ts";
import { scoresLine } from "../domain/design.ts";
import type { Finding } from "../domain/finding.ts";
import { roundInWorkspace, roundsInStage } from "../domain/ledger.ts";
import { DIMENSIONS } from "../domain/rubric.ts";
import { verdictInWorkspace } from "../domain/status.ts";
import { counted, oneLine } from "../domain/text.ts";
import type { CriterionVerdict, Standing } from "../domain/verdict.ts";
import type { RunState } from "../run/store.ts";
import type { Flags } from "./flags.ts";
import { type Colors, colorsFor, duration, plain, printJson } from "./terminal.ts";

export const SCRIPTED_NOTICE =
  "The model is scripted and its spend is pretend. The agent, sandbox, app, browser and checks are live.";

const MOST_PASSES_SHOWN = 40;

export function printRun(state: RunState, { json }: Flags): void {
  if (json) printJson(state.summary);
  else console.log(screen(state, colorsFor(process.stdout), process.stdout.columns || 160));
}

/** What is proved, what is not, where the app is and how to start it. */
function screen(state: RunState, colors: Colors, width: number): string {
  const { history, summary } = state;
  const { bold, dim, green, red, yellow } = colors;
  const verdict = verdictInWorkspace(history);
  const clipped = (text: string): string => plain(oneLine(text, width - 6));
  const block = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`${bold(title)}\n${lines.join("\n")}`] : [];
  const marked = (mark: string, text: string, detail?: string): string =>
    `  ${mark} ${clipped(text)}${detail ? `\n    ${dim(clipped(detail))}` : ""}`;
  const standing = (wanted: Standing): CriterionVerdict[] =>
    verdict.criteria.filter((each) => each.standing === wanted);
  const listed = (mark: string, criteria: CriterionVerdict[], explain = false): string[] =>
    criteria.map(({ criterion, why }) => marked(mark, `${criterion.id} ${criterion.text}`, explain ? why : undefined));
  const findings = (mark: string, open: Finding[]): string[] =>
    open.map(({ id, title, observed }) => marked(mark, `${id} ${title}`, observed));

  const proved = standing("passed").filter(({ criterion }) => criterion.kind !== "judged");
  const judged = standing("passed").filter(({ criterion }) => criterion.kind === "judged");
  const more = proved.length - MOST_PASSES_SHOWN;
  const { scores } = verdict;
  const scoreLine = DIMENSIONS.flatMap((name) => {
    const [score, needed] = [scores?.[name]?.score, history.settings.thresholds[name]];
    if (score === undefined) return [];
    return score >= needed || history.start.target ? `${name} ${score}` : red(`${name} ${score} (needs ${needed})`);
  });
  const { ledger } = history;
  const assumptions = new Set([
    ...(ledger.spec?.assumptions ?? []),
    ...ledger.handovers.flatMap((each) => each.assumptions),
  ]);
  const changes = [
    ...ledger.rulings.map(({ ruling }) =>
      marked("-", `${ruling.about} was disputed and ${ruling.decision}`, ruling.reason),
    ),
    ...ledger.amendments.map((each) =>
      marked("-", `${each.type === "check-saved" ? each.stored.id : each.name} was amended`, each.amendment),
    ),
  ];
  const tint = { passed: green, built: green, failed: red, paused: yellow, running: yellow }[summary.outcome];

  return [
    `\n${bold(tint(summary.outcome.toUpperCase()))}  ${plain(summary.reason)}`,
    ...block("Proved by replayed checks", [
      ...listed(green("✓"), proved.slice(0, MOST_PASSES_SHOWN)),
      ...(more > 0 ? [`    and ${more} more`] : []),
    ]),
    ...block("Failing", [
      ...listed(red("✗"), standing("failed"), true),
      ...findings(
        red("✗"),
        verdict.blockers.filter(({ criterion }) => !criterion),
      ),
      ...verdict.brokenTests.map((name) => marked(red("✗"), `Test ${name}`)),
      ...verdict.crashes.map(({ target, detail }) => marked(red("✗"), `Crash at ${target}`, detail)),
    ]),
    ...block("Not verified", listed(yellow("?"), standing("unverified"))),
    ...block("Waived", listed("-", standing("waived"), true)),
    ...block("A model's opinion", [...listed("~", judged), ...(scores ? [`  ${scoreLine.join(", ")}`] : [])]),
    ...block(
      "Iterations, in a model's opinion",
      ledger.rounds.flatMap((round) => {
        const mark = round === roundInWorkspace(ledger) ? green("▸") : " ";
        return round.critique
          ? marked(
              mark,
              `${round.number}: ${scoresLine(round.critique)}${round.direction ? `, a ${round.direction.choice}` : ""}`,
            )
          : [];
      }),
    ),
    ...block(
      "Already failing before the change",
      [
        ...(ledger.baseline?.tests.failed ?? []),
        ...(ledger.baseline?.failingChecks ?? []).map(({ title }) => title),
      ].map((name) => marked(yellow("!"), name)),
    ),
    ...block("Known issues", findings(yellow("!"), verdict.knownIssues)),
    ...block("Changes to checks", changes),
    ...block(
      "Decided for you",
      [...assumptions].map((text) => marked("-", text)),
    ),
    ...block("Spend", history.start.demo ? [] : spendTable(history.spend)),
    facts(state)
      .map(([label, text]) => `${dim(label.padEnd(8))}${plain(text)}`)
      .join("\n"),
    ...(history.start.demo ? [dim(SCRIPTED_NOTICE)] : []),
  ].join("\n\n");
}

function spendTable({ rows }: Spend): string[] {
  return rows.map(({ round, role, usd, usage }) => {
    const read = usage.input + usage.cacheRead + usage.cacheWrite + usage.cacheWriteHour;
    const tokens = `${read.toLocaleString("en")} tokens in, ${Math.round((100 * usage.cacheRead) / (read || 1))}% from cache, ${usage.output.toLocaleString("en")} out`;
    return `  ${(round > 0 ? `round ${round}` : "start").padEnd(9)}${role.padEnd(10)}${dollars(usd).padStart(8)}  ${tokens}`;
  });
}

function facts({ history, summary, runDir }: RunState): [string, string][] {
  const { spend, settings, startCommand, ledger, start, fallbacks, branch } = history;
  const spent = `${dollars(spend.usd)}${spend.estimated ? " (an estimate)" : ""} of ${dollars(settings.budget)}`;
  const nearby = relative(process.cwd(), summary.dir);
  const folder = /^(\.\.|-)/.test(nearby) ? summary.dir : nearby;
  const resume = `whetstone resume ${summary.run}`;
  const rows: [string, string | false | undefined][] = [
    ["Spent", `${spent} in ${duration(history.activeMs)}, ${counted(summary.rounds, "round")}`],
    ["Record", runDir],
    [
      "Model",
      fallbacks.length > 0 &&
        `fell back to ${[...new Set(fallbacks.map(({ to }) => to))].join(", ")} for part of the run`,
    ],
    ["Checks", start.target && ledger.checks.size > 0 && join(runDir, "exchange/checks")],
    ["Gallery", ledger.rounds.some(({ critique }) => critique) && join(runDir, "exchange")],
    ["App", summary.dir],
    ["Start", startCommand && (folder ? `cd ${quote([folder])} && ${startCommand}` : startCommand)],
    ["Copy", start.repository?.workspace],
    ["Review", branch && `git -C ${quote([summary.dir])} show ${branch}`],
    [
      "Merge",
      branch &&
        `git -C ${quote([summary.dir])} ${start.repository?.uncommitted.length ? `cherry-pick ${branch}  # once your own changes are committed` : `merge ${branch}`}`,
    ],
    ["Watch", summary.outcome === "running" && `whetstone status --follow ${summary.run}`],
    ["Go on", summary.outcome === "paused" && resume],
    [
      "Go on",
      summary.outcome === "failed" &&
        (ledger.spec || ledger.rounds[0]?.critique) &&
        !start.target &&
        `${resume} --rounds ${roundsInStage(ledger) + 2}`,
    ],
  ];
  return rows.flatMap(([label, text]) => (text ? [[label, text]] : []));
}
