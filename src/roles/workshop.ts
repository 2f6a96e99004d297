import type { Studio } from "../agent/assignment.ts";
import type { Browser } from "../browser/chromium.ts";
import type { Round } from "../domain/ledger.ts";
import { standardOf } from "../domain/status.ts";
import { type Verdict, verdictOf } from "../domain/verdict.ts";
import type { Checkpoints } from "../workspace/checkpoints.ts";
import type { CleanCopies } from "../workspace/clean-copies.ts";
import type { AppHost } from "../workspace/services.ts";

/** Everything that the roles of one run work with. */
export interface Workshop extends Studio {
  workspace: string;
  /** Holds a home folder for each role. */
  homesDir: string;
  /** The Markdown that roles hand each other. They can all read it, and none can write it. */
  exchangeDir: string;
  /** Holds the data of the generator's own running app. */
  liveDir: string;
  checkpoints: Checkpoints;
  copies: CleanCopies;
  host: AppHost;
  /** Throws in a mode that tests nothing. */
  browser(): Browser;
}

export function currentRound({ journal }: Workshop): Round {
  const round = journal.history.ledger.rounds.at(-1);
  if (!round) throw new Error("No round is open. A mode calls referee.anotherRound first.");
  return round;
}

export function verdictOn({ journal: { history } }: Workshop, round: Round | undefined): Verdict {
  return verdictOf(history.ledger, round, standardOf(history));
}

/** Tells whoever is watching what the harness itself is doing. */
export function announce({ journal }: Workshop, text: string): void {
  journal.append({ type: "activity", text });
}
