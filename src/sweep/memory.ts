import { createHash } from "node:crypto";
import type { SweepMemory } from "../domain/qa/sweep-finding.ts";
import type { Interaction, Trail } from "./trail.ts";

const MOST_REMEMBERED = 1000;

const digest = (text: string): string => createHash("sha1").update(text).digest("base64url").slice(0, 7);
/** Changes with the control's place and markup, so that one which was rebuilt counts as new. */
const exactId = ({ control, marker }: Interaction): string => digest(`${control.key} ${marker !== undefined}`);
/** Outlasts a repair. */
const looseId = ({ control }: Interaction): string => digest(`${control.kind} ${control.name.replace(/\d+/g, "")}`);

/** What the sweep of an earlier version of the app learnt, and what this one adds to it. */
export class Memory {
  private readonly ages: Map<string, number>;
  private readonly suspects: Set<string>;
  private readonly notRetried: Set<string>;
  /** For each interaction of this sweep, whether it led to nothing further. */
  private readonly ends = new Map<Interaction, boolean>();
  private readonly blamed: Interaction[] = [];

  constructor({ covered, suspects }: SweepMemory = { covered: [], suspects: [] }) {
    this.ages = new Map(covered.map((id, index) => [id, index / covered.length]));
    this.suspects = new Set(suspects);
    this.notRetried = new Set(suspects);
  }

  /** `covered` is set if it worked and led nowhere new: from 0, for the one tried longest ago, up to 1. */
  recall(interaction: Interaction): { suspect: boolean; covered: number | undefined } {
    const suspect = this.suspects.has(looseId(interaction));
    return { suspect, covered: suspect ? undefined : this.ages.get(exactId(interaction)) };
  }

  tried(interaction: Interaction, { ledOn }: { ledOn: boolean }): void {
    // What a form makes, such as an account, may be needed elsewhere.
    this.ends.set(interaction, !ledOn && !(interaction.marker && interaction.control.submits));
    this.notRetried.delete(looseId(interaction));
  }

  /** Whether a control on the way to an earlier finding has not been used again. Any other may be the way to it. */
  get owesRetry(): boolean {
    return this.notRetried.size > 0;
  }

  /** Notes the way to a finding. */
  blame(trail: Trail): void {
    this.blamed.push(...trail);
  }

  /** A suspect that was not met is gone from the app, unless time ran out first. */
  forNextSweep({ timedOut }: { timedOut: boolean }): SweepMemory {
    const [covered, suspects] = [new Set(this.ages.keys()), new Set(timedOut ? this.notRetried : [])];
    for (const [interaction, isEnd] of this.ends) {
      covered.delete(exactId(interaction));
      if (isEnd) covered.add(exactId(interaction));
    }
    for (const interaction of this.blamed) suspects.add(looseId(interaction));
    return { covered: [...covered].slice(-MOST_REMEMBERED), suspects: [...suspects].slice(-MOST_REMEMBERED) };
  }
}
