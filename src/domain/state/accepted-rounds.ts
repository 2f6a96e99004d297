// Later work changes the spec, the checks and the findings. So that a round which passed still passes when it is put
// back, the ledger as it stood is kept with it, and is put back with it.
import type { Finding } from "../qa/finding.ts";
import type { Event } from "./events.ts";
import type { Ledger, Round, SavedLedger } from "./ledger.ts";

/** The rounds that still count: the accepted one, and those since that were not set aside. */
export const roundsInPlay = ({ rounds, saved, accepted }: Ledger): Round[] =>
  rounds.filter(({ number }) => !saved.has(number) || number === accepted);

export function applyToAcceptedRounds(ledger: Ledger, event: Event): void {
  switch (event.type) {
    case "accepted":
      ledger.accepted = event.round;
      ledger.improving = undefined;
      save(ledger);
      break;
    case "improvement-started":
      ledger.improving = ledger.improvements.push({ aim: event.aim, round: event.round, isSetAside: false }) - 1;
      break;
    case "round-reviewed":
      ledger.saved.delete(event.round);
      break;
    case "restored": {
      const wanted = ledger.saved.get(event.round);
      if (!wanted) break;
      save(ledger);
      load(ledger, structuredClone(wanted));
      break;
    }
  }
}

/** Keeps the ledger for each round that has none kept yet, less what belongs to the run as a whole. */
function save(ledger: Ledger): void {
  const { rounds, saved, improvements, waivers, checksEverSaved, ...rest } = ledger;
  const { handEdits, firstRoundWithEdits, restored, isRestoredForPause, ...ofTheseRounds } = rest;
  const copy = structuredClone(ofTheseRounds);
  for (const { number } of rounds) if (!saved.has(number)) saved.set(number, copy);
}

function load(ledger: Ledger, wanted: SavedLedger): void {
  for (const [index, improvement] of ledger.improvements.entries()) {
    if (index === ledger.improving || index === wanted.improving) improvement.isSetAside = index !== wanted.improving;
  }
  // The findings of other rounds stay on record, so that the user sees them and no id is used twice.
  const others = [...ledger.findings].map(([id, finding]): [string, Finding] => [
    id,
    { ...finding, withdrawn: true, isSetAside: finding.isSetAside || !finding.withdrawn },
  ]);
  Object.assign(ledger, wanted, {
    findings: new Map([...others, ...wanted.findings]),
    evidence: new Map([...ledger.evidence, ...wanted.evidence]),
  });
}
