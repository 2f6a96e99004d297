// What a run does once its spec has passed: it extends the app, then repairs known issues. Neither is owed, so each
// is bounded, and one that does not pass is set aside.
import { criteriaOf } from "../spec/spec.ts";
import { type History, roundsDone } from "../state/history.ts";
import { evidenceOn, type Improvement, type Ledger, roundInWorkspace } from "../state/ledger.ts";
import { reserveForQa } from "../state/spend.ts";
import { verdictInWorkspace } from "../state/status.ts";
import type { Finding } from "./finding.ts";

const MOST_OF_EACH_AIM = 2;
const MOST_ROUNDS: Record<Improvement["aim"], number> = { extension: 4, "known-issues": 2 };
const STORIES_IN_EXTENSION = { least: 4, most: 25 };
/** The share of the cap that must be left for an extension. */
const MUCH_OF_THE_CAP = 0.4;

export const improvementUnderWay = ({ improvements, improving }: Ledger): Improvement | undefined =>
  improving === undefined ? undefined : improvements[improving];

const withAim = ({ improvements }: Ledger, aim: Improvement["aim"]): Improvement[] =>
  improvements.filter((each) => each.aim === aim);

/** Whether the workspace holds a tested round of the improvement that is fit to take the accepted round's place. */
export function hasImproved(history: History): boolean {
  const { ledger } = history;
  const [improvement, round] = [improvementUnderWay(ledger), roundInWorkspace(ledger)];
  if (!improvement || !round?.reviewed || round.number < improvement.round) return false;
  return verdictInWorkspace(history).passed && (improvement.aim === "extension" || !passesFewerChecks(ledger));
}

/** The check of a known issue fails no round, so a repair could pass and still bring back more than it mends. */
function passesFewerChecks(ledger: Ledger): boolean {
  const { results: before } = evidenceOn(ledger, ledger.rounds[(ledger.accepted ?? 0) - 1]?.checkpoint);
  const { results: now } = evidenceOn(ledger, roundInWorkspace(ledger)?.checkpoint);
  const shared = [...ledger.checks.keys()].filter((id) => before.has(id));
  const passes = (results: typeof now): number => shared.filter((id) => results.get(id)?.status === "passed").length;
  return passes(now) < passes(before);
}

export function hasUsedItsRounds(history: History, { aim, round }: Improvement): boolean {
  return roundsDone(history) - Math.max(round - 1, history.roundsForgiven) >= MOST_ROUNDS[aim];
}

/** Each known issue gets one round of its own. One that outlasts it is not worth another. */
export function hasIssuesToRepair(history: History): boolean {
  const repairs = withAim(history.ledger, "known-issues");
  // One that names a criterion is a known issue only because that was waived.
  const isDue = ({ round, criterion }: Finding): boolean => !criterion && round >= (repairs.at(-1)?.round ?? 0);
  return repairs.length < MOST_OF_EACH_AIM && verdictInWorkspace(history).knownIssues.some(isDue);
}

/** How many stories an extension may have, by what this run's own have taken. Zero if there is to be none. */
export function roomForStories(history: History, roundsLeft: number): number {
  const { ledger, settings, start, spend, activeMs, lastWorkAt, deadline = Number.POSITIVE_INFINITY } = history;
  const { spec, improvements } = ledger;
  if (!spec || spec.keepSmall || start.repository || !settings.parts.deepen || !settings.parts.planner) return 0;
  if (!evidenceOn(ledger, roundInWorkspace(ledger)?.checkpoint).scoring?.missed?.length) return 0;
  const extensions = withAim(ledger, "extension").filter(({ isSetAside }) => !isSetAside).length;
  if (extensions < improvements.length || extensions >= MOST_OF_EACH_AIM) return 0;
  // It takes a build and most often a repair, and a second must also leave a round for known issues.
  if (roundsLeft < 2 + extensions) return 0;
  const left = settings.budget - spend.usd;
  if (left < settings.budget * MUCH_OF_THE_CAP) return 0;

  // Only half is planned, since a story costs more in a larger app, and an unfinished extension is money lost.
  const share =
    Math.min((left - reserveForQa(spend, settings.budget)) / spend.usd, (deadline - lastWorkAt) / activeMs) / 2;
  const stories = Math.min(Math.floor(share * criteriaOf(spec).length), STORIES_IN_EXTENSION.most);
  return stories >= STORIES_IN_EXTENSION.least ? stories : 0;
}
