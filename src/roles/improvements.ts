import {
  hasImproved,
  hasIssuesToRepair,
  hasUsedItsRounds,
  improvementUnderWay,
  roomForStories,
} from "../domain/qa/improvements.ts";
import { extendSpec, isExtra } from "../domain/spec/spec.ts";
import { roundsDone } from "../domain/state/history.ts";
import { evidenceOn, roundInWorkspace } from "../domain/state/ledger.ts";
import type { Ending } from "../domain/state/outcome.ts";
import { passingEnd, verdictInWorkspace, whatIsUntested } from "../domain/state/status.ts";
import { specMarkdown } from "../domain/views/documents.ts";
import { noticeUserChanges, putBack } from "../workspace/user-changes.ts";
import { type BuildContext, currentSpec, specGrown } from "./context.ts";
import { planExtension } from "./planner/extension.ts";

/** Begins an extension or a repair of known issues, if the app has passed and one is called for. */
export async function beginImprovement(context: BuildContext, key: string, roundsLeft: number): Promise<void> {
  const { history, journal, agents } = context;
  const { ledger, start } = history;
  const held = roundInWorkspace(ledger);
  if (!start.improvesAfterPass || start.target || !held || roundsLeft < 1 || agents.limit(true)) return;
  if (ledger.improving !== undefined || !verdictInWorkspace(history).passed || whatIsUntested(history)) return;
  const room = roomForStories(history, roundsLeft);
  if (room === 0 && !hasIssuesToRepair(history)) return;

  if (ledger.accepted !== held.number) journal.append({ type: "accepted", round: held.number });
  const round = roundsDone(history) + 1;
  const features = room > 0 ? await planExtension(context, `${key}/extension`, room) : [];
  if (features.length > 0) {
    const spec = specGrown(context, extendSpec(currentSpec(context), features));
    journal.append({ type: "improvement-started", round, aim: "extension" }, spec);
  } else if (hasIssuesToRepair(history)) {
    journal.append({ type: "improvement-started", round, aim: "known-issues" });
  }
}

/** Accepts the improvement under way if it has passed, and sets it aside if it can get no further round. */
export async function settleImprovement(context: BuildContext, isLastChance: boolean): Promise<void> {
  const { history, journal, agents } = context;
  const { ledger } = history;
  const [improvement, held] = [improvementUnderWay(ledger), roundInWorkspace(ledger)];
  if (!improvement || !held) return;
  if (hasImproved(history)) return journal.append({ type: "accepted", round: held.number });
  const needsBuild = held.number < improvement.round || verdictInWorkspace(history).needsRepair;
  if (!isLastChance && !hasUsedItsRounds(history, improvement) && !agents.limit(needsBuild)) return;
  const accepted = ledger.rounds[(ledger.accepted ?? 0) - 1];
  // The user's own edits are worth more than a pass.
  if (!accepted || ledger.firstRoundWithEdits > accepted.number) return;
  await putBack(context.workspace, accepted, { unlessEdited: true, evenIfHeld: true });
  context.exchange.publish("spec.md", specMarkdown(currentSpec(context)));
}

/**
 * What nobody asked for must not fail a run only for want of a proof. An extra is waived if no steps can test it. So is
 * one of the generator's that has none when the run ends, if nothing else stands in the way.
 */
export function waiveUnprovedExtras({ history, journal }: BuildContext, isEnding = false): void {
  const { declined } = evidenceOn(history.ledger, roundInWorkspace(history.ledger)?.checkpoint);
  const { criteria, needsRepair } = verdictInWorkspace(history);
  const unproved = criteria.filter(({ standing }) => standing === "unverified");
  const areLastInTheWay =
    isEnding && !needsRepair && unproved.every(({ criterion }) => criterion.source === "generator");
  for (const { criterion, why } of unproved) {
    if (!areLastInTheWay && !(isExtra(criterion) && declined.has(criterion.id))) continue;
    const reason = `It is an extra, and has no proof: ${declined.get(criterion.id) ?? why}`;
    journal.append({ type: "waived", criterion: criterion.id, reason });
  }
}

/** For a run that would have to pause: ends it on the round that passed, unless the user is owed more than that. */
export async function endOnAccepted(context: BuildContext, whyPaused: string): Promise<Ending | undefined> {
  const { ledger, notes } = context.history;
  const accepted = ledger.saved.get(ledger.accepted ?? 0);
  if (!accepted || notes.length > accepted.notesApplied) return undefined;
  await noticeUserChanges(context.workspace);
  await settleImprovement(context, true);
  // What follows the first sentence says how to resume.
  return endIfSettled(context, whyPaused.split(/(?<=\.)\s/)[0]);
}

/** The ending of a run whose workspace holds its accepted round, and whose later rounds were all set aside. */
export function endIfSettled({ history }: BuildContext, why?: string): Ending | undefined {
  const { ledger } = history;
  const isSettled =
    ledger.improving === undefined &&
    ledger.saved.has(ledger.rounds.length) &&
    roundInWorkspace(ledger)?.number === ledger.accepted;
  return isSettled && verdictInWorkspace(history).passed && !whatIsUntested(history)
    ? passingEnd(history, why)
    : undefined;
}
