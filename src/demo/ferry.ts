import { readFileSync } from "node:fs";
import type { Turn } from "../app/fakes/scripted-reply.ts";
import { call, commitAndHandOver, readCall, type Scene, scene, writeCall } from "./scenes.ts";

export const FERRY_BRIEF = "a page for a seaside ferry's timetable";

/** Each iteration's direction, what its scripted critic says, and its scores. The fourth is the best. */
const ITERATIONS = [
  { choice: "", says: "A template that would suit any product.", scores: [4, 2, 6, 7] },
  { choice: "refine", says: "Tidier, and still a template.", scores: [5, 3, 7, 7] },
  { choice: "pivot", says: "Now the form comes from the crossing.", scores: [7, 7, 6, 7] },
  { choice: "refine", says: "One idea, carried through.", scores: [8, 8, 8, 8] },
  { choice: "refine", says: "Overworked: the ornament hides the times.", scores: [6, 8, 5, 6] },
];

const page = (round: number): string =>
  readFileSync(new URL(`../../demo/design/${round}.html`, import.meta.url), "utf8");

const explore: Turn = {
  calls: [
    call("design_examples"),
    call("browser", {
      steps: [
        { do: "hover", target: "h1" },
        { do: "click", target: "#act" },
        { do: "scroll", by: [0, 600] },
      ],
      show: "screenshot",
    }),
    call("browser", { steps: [{ do: "resize", width: 375 }], show: "screenshot" }),
  ].flatMap(({ calls = [] }) => calls),
};

/** The designer pivots when polish stops paying, and the last iteration is not the best. */
export function ferryScenes(): Scene[] {
  const iterations = ITERATIONS.flatMap(({ choice, says, scores }, index) => {
    const round = index + 1;
    const [quality, originality, craft, functionality] = scores.map((score) => ({ score, reason: says }));
    const behaviour = `Draft ${round} scrolls, and its button answers.`;
    return [
      scene(
        "generator",
        new RegExp(`^# Choose a direction for iteration ${round} `, "m"),
        call("choose_direction", { choice, reason: `The critic said: ${ITERATIONS[index - 1]?.says}` }),
      ),
      scene(
        "generator",
        new RegExp(`^# Round ${round}: `, "m"),
        readCall("index.html"),
        writeCall("index.html", page(round)),
        commitAndHandOver(`Draft ${round} of the timetable`),
      ),
      scene(
        "evaluator",
        new RegExp(`^# Round ${round}: critique`, "m"),
        explore,
        call("critique", { behaviour, critique: says, quality, originality, craft, functionality }),
      ),
    ];
  });
  const viewBoth = { calls: ["A", "B"].flatMap((label) => call("view", { page: label }).calls ?? []) };
  return [...iterations, { role: "evaluator", cue: /^# Compare pages/m, turns: [viewBoth, preferBetterDraft] }];
}

function preferBetterDraft(conversation: string): Turn {
  const merit = (label: string): number => {
    const round = new RegExp(`Page ${label}: .*?Draft (\\d)`).exec(conversation)?.[1];
    return ITERATIONS[Number(round) - 1]?.scores.reduce((sum, score) => sum + score) ?? 0;
  };
  return call("prefer", { page: merit("A") > merit("B") ? "A" : "B", reason: "Its form does more for the timetable." });
}
