import type { Experiment } from "../../domain/checks/effects.ts";
import type { AppSource } from "../../domain/ports/app.ts";
import type { Attempt } from "../attempt.ts";
import { mayWrite } from "../effects/calls.ts";
import type { Trace } from "../tracer.ts";
import { control } from "./control.ts";
import { dropWrite } from "./dropped-write.ts";
import { onFreshData } from "./fresh-data.ts";
import type { Objection, Outcome } from "./outcome.ts";

/** Tests a check that has passed, until one experiment shows that a broken app would pass it too. */
export async function examine(
  attempt: Attempt,
  trace: Trace,
  wanted: readonly Experiment[],
  { isNeverFresh }: AppSource,
): Promise<{ survived: Experiment[]; objection?: Objection }> {
  // On data that stays, a second replay would find what the first one wrote, and write it again.
  const mayRepeat = !isNeverFresh || !trace.calls.some(mayWrite);
  const trials: [Experiment, () => Promise<Outcome>][] = [
    ...trace.proofs.map((proof): (typeof trials)[number] => [
      "control",
      async () => (proof.wasStill ? "survived" : mayRepeat ? control(attempt, trace, proof) : "untested"),
    ]),
    ["fresh-data", async () => (mayRepeat ? onFreshData(attempt, trace) : "untested")],
    ...trace.proofs.map((proof): (typeof trials)[number] => [
      "dropped-write",
      async () => (mayRepeat ? dropWrite(attempt, trace, proof) : "untested"),
    ]),
    // It was part of the replay itself.
    ["empty-browser", async () => (attempt.keeps === "server" && trace.restart ? "survived" : "untested")],
  ];
  const survived = new Set<Experiment>();
  for (const [experiment, run] of trials.filter(([name]) => wanted.includes(name))) {
    const outcome = await run();
    if (typeof outcome === "object") return { survived: [...survived], objection: outcome };
    if (outcome === "survived") survived.add(experiment);
  }
  return { survived: [...survived] };
}
