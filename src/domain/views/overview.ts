import { customModeName } from "../ports/custom-mode.ts";
import { scoresLine } from "../qa/critique.ts";
import type { Finding } from "../qa/finding.ts";
import { DIMENSIONS } from "../qa/rubric.ts";
import type { CriterionVerdict, Standing, Verdict } from "../qa/verdict.ts";
import { LEFT_ALONE } from "../settings/target.ts";
import type { History } from "../state/history.ts";
import {
  assumptionsOf,
  evidenceOn,
  type Ledger,
  leftAloneIn,
  roundInWorkspace,
  roundsInStage,
} from "../state/ledger.ts";
import { dollars, type Spend } from "../state/spend.ts";
import { AIMS_IN_WORDS, type RunSummary, verdictInWorkspace } from "../state/status.ts";
import { workSetAside } from "../state/workspace.ts";
import { someOf } from "../util/text.ts";
import { refusedHostItems } from "./refused-hosts.ts";
import { addressOf } from "./routes.ts";

export interface Item {
  tone: "good" | "bad" | "open" | "opinion" | "warning" | "chosen" | "plain";
  text: string;
  detail?: string;
  /** Where the dashboard and the report show more of it. */
  address?: string;
  /** The checkpoint that the command in `text` brings back. */
  restores?: string;
}

/** All that a user is told about a run, as plain data. Empty sections are left out. */
export interface Overview {
  summary: RunSummary;
  brief: string;
  startedAt: number;
  isDemo: boolean;
  sections: { title: string; items: Item[] }[];
  spent: string;
  activeMs: number;
  fallbackModels: string[];
  /** What the run's exchange holds that a user would want to open. */
  exchange?: "checks" | "gallery";
  startCommand?: string;
  change?: { copy: string; branch?: string; isOnUncommitted: boolean; root: string; clashes: string[] };
  /** A total of rounds with which a failed run could go on. */
  moreRounds?: number;
  /** Set where the mode is the user's own, so that only their program can resume the run. */
  customMode?: string;
}

export function overviewOf(history: History, summary: RunSummary): Overview {
  const { ledger, spend, settings, start } = history;
  const verdict = verdictInWorkspace(history);
  const hasCritiques = ledger.rounds.some(({ critique }) => critique);
  const sections = Object.entries({
    "Changed by you, and not tested":
      ledger.handEdits.length > 0 ? [{ tone: "open", text: someOf(ledger.handEdits, 20) } as const] : [],
    ...verdictSections(history, verdict),
    "After the first pass": improvementItems(history),
    ...recordSections(ledger),
    ...usersFileSections(history),
    ...workspaceSections(history),
    "The app's settings": history.warnings.map((warning): Item => {
      const [text = "", ...advice] = warning.split(/(?<=\.) /);
      return { tone: "warning", text, detail: advice.join(" ") || undefined };
    }),
    "Hosts that the sandbox refused": refusedHostItems(history),
    Spend: start.demo ? [] : spendItems(spend),
  });
  const { repository } = start;
  return {
    summary,
    brief: start.brief,
    startedAt: start.at,
    isDemo: start.demo !== undefined,
    sections: sections.flatMap(([title, items]) => (items.length > 0 ? { title, items } : [])),
    spent: `${dollars(spend.usd)}${spend.estimated ? " (an estimate)" : ""} of ${dollars(settings.budget)}`,
    activeMs: history.activeMs,
    fallbackModels: [...new Set(history.fallbacks.map(({ to }) => to))],
    exchange: hasCritiques ? "gallery" : start.target && ledger.checks.size > 0 ? "checks" : undefined,
    startCommand: history.startCommand,
    change: repository && {
      copy: repository.workspace,
      branch: history.branch,
      isOnUncommitted: history.branched?.isOnUncommitted ?? repository.uncommitted.length > 0,
      root: repository.root,
      clashes: history.branched?.clashes ?? [],
    },
    customMode: customModeName(settings),
    moreRounds:
      summary.outcome === "failed" && !start.target && (ledger.spec || hasCritiques)
        ? Math.max(roundsInStage(ledger) + 2, settings.rounds)
        : undefined,
  };
}

function verdictSections({ settings, start, ledger }: History, verdict: Verdict): Record<string, Item[]> {
  const standing = (wanted: Standing): CriterionVerdict[] =>
    verdict.criteria.filter((each) => each.standing === wanted);
  const listed = (tone: Item["tone"], criteria: CriterionVerdict[], explain = false): Item[] =>
    criteria.map(({ criterion, why }) => ({
      tone,
      text: `${criterion.id} ${criterion.text}`,
      detail: explain ? why : undefined,
      address: addressOf.criterion(criterion.id),
    }));
  const findings = (tone: Item["tone"], open: Finding[]): Item[] =>
    open.map(({ id, title, observed }) => ({
      tone,
      text: `${id} ${title}`,
      detail: observed,
      address: addressOf.finding(id),
    }));
  const round = addressOf.round(roundInWorkspace(ledger)?.number);
  const isJudged = ({ criterion }: CriterionVerdict): boolean => criterion.kind === "judged";
  const scores = DIMENSIONS.flatMap((name) => {
    const [score, needed] = [verdict.scores?.[name]?.score, settings.thresholds[name]];
    return score === undefined ? [] : `${name} ${score}${score < needed && !start.target ? ` (needs ${needed})` : ""}`;
  });
  return {
    "Proved by replayed checks": listed(
      "good",
      standing("passed").filter((each) => !isJudged(each)),
    ),
    Failing: [
      ...listed("bad", standing("failed"), true),
      ...findings(
        "bad",
        verdict.blockers.filter(({ criterion }) => !criterion),
      ),
      ...verdict.brokenTests.map((name): Item => ({ tone: "bad", text: `Test ${name}` })),
      ...verdict.crashes.map(({ target, detail }): Item => ({ tone: "bad", text: `Crash at ${target}`, detail })),
    ],
    "Not verified": [
      ...listed("open", standing("unverified"), roundInWorkspace(ledger)?.reviewed),
      ...verdict.undecidedErrors.map(
        ({ target, detail }): Item => ({
          tone: "open",
          text: `Error of the sweep at ${target}`,
          detail,
          address: round,
        }),
      ),
    ],
    [LEFT_ALONE]: leftAloneIn(ledger).map((text) => ({ tone: "open", text })),
    Waived: listed("plain", standing("waived"), true),
    "A model's opinion": [
      ...listed("opinion", standing("passed").filter(isJudged)),
      ...(scores.length > 0
        ? [{ tone: verdict.shortfall > 0 ? "bad" : "opinion", text: scores.join(", "), address: round } as const]
        : []),
    ],
    "Known issues": findings("warning", verdict.knownIssues),
    "Found in rounds that were set aside, and perhaps in this one too": findings(
      "warning",
      [...ledger.findings.values()].filter(
        ({ isSetAside, criterion }) =>
          isSetAside && (!criterion || verdict.criteria.some((each) => each.criterion.id === criterion)),
      ),
    ),
    "What a demanding user would want next, in a model's opinion": (
      evidenceOn(ledger, roundInWorkspace(ledger)?.checkpoint).scoring?.missed ?? []
    ).map((text) => ({ tone: "opinion", text })),
    "Doubts that the evaluator dismissed": [
      ...[...ledger.decidedErrors.values()]
        .filter(({ finding }) => finding === undefined)
        .map(({ kind, target, reason }): Item => ({ tone: "opinion", text: `${kind} at ${target}`, detail: reason })),
      ...standing("passed").flatMap(({ criterion: { id, text } }): Item[] => {
        const review = ledger.proofReviews.findLast((each) => each.criterion === id);
        if (!review?.isWhole || review.doubts.length === 0) return [];
        return [{ tone: "opinion", text: `${id} ${text}`, detail: review.reason, address: addressOf.criterion(id) }];
      }),
    ],
  };
}

function improvementItems({ ledger, start }: History): Item[] {
  return ledger.improvements.map(({ aim, round, isSetAside }, index) => {
    const isUnderWay = index === ledger.improving;
    return {
      tone: isUnderWay ? "open" : "plain",
      text: `The ${AIMS_IN_WORDS[aim]} from round ${round} on ${isUnderWay ? "has not passed yet" : isSetAside ? "was set aside" : "passed"}`,
      detail: isUnderWay
        ? `Round ${ledger.accepted} passed: whetstone restore ${ledger.accepted} ${start.id}`
        : undefined,
    };
  });
}

function recordSections(ledger: Ledger): Record<string, Item[]> {
  const { rounds, baseline, rulings, amendments } = ledger;
  const plain = (text: string, detail?: string): Item => ({ tone: "plain", text, detail });
  const failedBefore = [
    ...(baseline?.tests.failed ?? []),
    ...(baseline?.failingChecks ?? []).map(({ title }) => title),
  ];
  return {
    "Iterations, in a model's opinion": rounds.flatMap((round): Item[] => {
      const { number, critique, direction } = round;
      const tone = round === roundInWorkspace(ledger) ? "chosen" : "plain";
      if (!critique) return [];
      const text = `${number}: ${scoresLine(critique)}${direction ? `, a ${direction.choice}` : ""}`;
      return [{ tone, text, address: addressOf.round(number) }];
    }),
    "Already failing before the change": failedBefore.map((text) => ({ tone: "warning", text })),
    "Changes to checks": [
      ...rulings.map(({ ruling }) => plain(`${ruling.about} was disputed and ${ruling.decision}`, ruling.reason)),
      ...amendments.map((each) =>
        plain(`${each.type === "check-saved" ? each.stored.id : each.name} was amended`, each.amendment),
      ),
    ],
    "Decided for you": assumptionsOf(ledger).map((text) => plain(text)),
  };
}

function usersFileSections({ start, branched, outdated }: History): Record<string, Item[]> {
  const listed = (tone: Item["tone"], files: string[] = []): Item[] => files.map((text) => ({ tone, text }));
  return {
    "Yours, so left as they are, although the change outdates them": listed("warning", outdated),
    "Private, so your local contents were not read or committed": listed("plain", start.repository?.withheld),
    "The change also writes these private files. Merge leaves yours alone": listed("warning", branched?.clashes),
  };
}

function workspaceSections({ workspace, start }: History): Record<string, Item[]> {
  const data = workspace.userData.map(({ name }) => name);
  return {
    "Set aside, and how to bring it back": workSetAside(workspace).map(({ checkpoint, at, round, files, builder }) => ({
      tone: "plain",
      text: `whetstone restore ${checkpoint.slice(0, 10)} ${start.id}`,
      restores: checkpoint,
      detail: `${builder ? `The unmerged work of builder ${builder}` : "The workspace"} as of ${new Date(at).toLocaleString()}${round ? `, on round ${round}` : ""}${files ? `: ${someOf(files)}` : ""}`,
    })),
    "Your data, which no role is shown": data.length > 0 ? [{ tone: "plain", text: someOf(data, 20) }] : [],
  };
}

function spendItems({ rows }: Spend): Item[] {
  return rows.map(({ round, role, usd, usage }) => {
    const read = usage.input + usage.cacheRead + usage.cacheWrite + usage.cacheWriteHour;
    const cached = Math.round((100 * usage.cacheRead) / (read || 1));
    const tokens = `${read.toLocaleString("en")} tokens in, ${cached}% from cache, ${usage.output.toLocaleString("en")} out`;
    return { tone: "plain", text: `${round > 0 ? `round ${round}` : "start"} ${role} ${dollars(usd)} (${tokens})` };
  });
}
