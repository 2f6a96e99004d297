import type { Verdict } from "../qa/verdict.ts";
import { criteriaOf } from "../spec/spec.ts";
import type { Event, EventOf } from "./events.ts";
import type { Ledger } from "./ledger.ts";

/** What the journal says of the work that was shared out among builders. */
export interface BuildersState {
  taken: EventOf<"task-taken">[];
  /** The latest update of each builder's copy. Its `base` moves on with each merge. */
  copies: Map<number, EventOf<"copy-updated">>;
  merges: EventOf<"merged">[];
  /** The criteria that were due in some round of QA. */
  reviewed: Set<string>;
  /** The criteria of the features that were last shared out, and that no builder has finished. */
  unfinished: Set<string>;
}

export function noBuilders(): BuildersState {
  return { taken: [], copies: new Map(), merges: [], reviewed: new Set(), unfinished: new Set() };
}

/** Whether a builder left a feature unfinished, so that testing again could not settle it. */
export function lacksFeature({ unfinished }: BuildersState, { criteria }: Verdict): boolean {
  return criteria.some(({ criterion, standing }) => standing === "unverified" && unfinished.has(criterion.id));
}

export function applyToBuilders(state: BuildersState, event: Event, { spec, rounds, restored }: Ledger): void {
  switch (event.type) {
    case "work-shared":
      state.unfinished = new Set(event.tasks.flatMap(({ kind, criteria }) => (kind === "feature" ? criteria : [])));
      break;
    case "task-taken":
      state.taken.push(event);
      break;
    case "copy-updated":
      state.copies.set(event.builder, event);
      break;
    case "merged": {
      state.merges.push(event);
      const copy = state.copies.get(event.builder);
      if (copy) state.copies.set(event.builder, { ...copy, base: event.work, checkpoint: event.work });
      for (const id of event.finished) state.unfinished.delete(id);
      break;
    }
    case "restored":
      // Going back to an earlier round gives up the later ones, along with what they left unmerged.
      if (restored !== undefined && !event.untilResumed && rounds.at(-1)?.reviewed) state.copies.clear();
      break;
    case "round-reviewed": {
      const later = rounds[event.round - 1]?.stage?.later ?? [];
      for (const { id } of spec ? criteriaOf(spec) : []) if (!later.includes(id)) state.reviewed.add(id);
      break;
    }
  }
}
