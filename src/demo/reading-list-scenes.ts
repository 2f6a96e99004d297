import {
  CHECKS,
  editServer,
  fileForgetting,
  lookAndScore,
  saveChecks,
  saveOnStamp,
  submitSpec,
  writeApp,
} from "./reading-list.ts";
import { call, commitAndHandOver, type Scene, scene } from "./scenes.ts";

// Whatever a script says or scores, only the replayed checks decide a demo's outcome.

const planning = scene("planner", /^# Plan/m, submitSpec);
const STAGES = [
  { title: "writing books in", stories: ["F1.1", "F1.2"] },
  { title: "stamping", stories: ["F1.3"] },
];

/** A check catches a real bug, and round 2 repairs it. */
export function readingListScenes(): Scene[] {
  return [
    planning,
    scene(
      "generator",
      /^# Round 1: build/m,
      writeApp(),
      call("browser", { steps: CHECKS.adding.steps }),
      commitAndHandOver("The card lists, adds and stamps books"),
    ),
    scene(
      "evaluator",
      /^# Round 1: test/m,
      saveChecks({ "F1.1": CHECKS.adding, "F1.2": CHECKS.duplicate }),
      fileForgetting(),
    ),
    scene("evaluator", /^# Round 1: journeys/m, lookAndScore(4, "It forgets what was finished.")),
    scene("generator", /^# Round \d+: repair/m, saveOnStamp, commitAndHandOver("Stamping a book now saves the card")),
    scene("evaluator", /^# Round \d+: journeys/m, lookAndScore(8, "Adding, refusing and stamping all hold.")),
  ];
}

/** A vague contract is rejected, and sprint 2 breaks something that sprint 1 had proved. */
export function sprintScenes(): Scene[] {
  const propose = (lines: [story: string, text: string][]) =>
    call("propose_contract", {
      approach: "One page and one JSON file.",
      lines: lines.map(([story, text]) => ({ story, text })),
    });
  const [anyCase, sameCase] = ["book.title.toLowerCase() === title.toLowerCase()", "book.title === title"];
  return [
    planning,
    scene("planner", /^# Cut the spec/m, call("list_sprints", { list: STAGES })),
    scene(
      "generator",
      /rejected your last proposal/,
      propose([
        ["F1.1", "A blank title is refused, and nothing is added."],
        ["F1.2", "Spaces around a title do not make it a new one."],
      ]),
    ),
    scene(
      "generator",
      /^# Contract for sprint 1/m,
      propose([
        ["F1.1", "Adding works well."],
        ["F1.2", "Errors are handled."],
      ]),
    ),
    scene(
      "generator",
      /^# Contract for sprint 2/m,
      propose([["F1.3", "Taking a stamp off puts the book back among those waiting."]]),
    ),
    scene(
      "evaluator",
      /Adding works well/,
      call("answer_contract", { agreed: false, reason: '"Works well" cannot be tested. Say what is refused.' }),
    ),
    scene(
      "evaluator",
      /^# Review the contract/m,
      call("answer_contract", { agreed: true, reason: "Each line can be proved." }),
    ),
    scene("generator", /^# Round 1: sprint 1/m, writeApp(), commitAndHandOver("Books can be written in")),
    scene(
      "evaluator",
      /^# Round 1: test/m,
      saveChecks({ "F1.1": CHECKS.adding, "F1.2": CHECKS.duplicate, "S1.1": CHECKS.blank, "S1.2": CHECKS.spaces }),
    ),
    scene(
      "generator",
      /^# Round 2: sprint 2/m,
      saveOnStamp,
      editServer(anyCase, sameCase),
      commitAndHandOver("Stamps are saved, and the look-up is simpler"),
    ),
    scene("evaluator", /^# Round 2: test/m, saveChecks({ "F1.3": CHECKS.keeping, "S2.1": CHECKS.unstamping })),
    scene(
      "generator",
      /^# Round 3: repair/m,
      editServer(sameCase, anyCase),
      commitAndHandOver("Titles match in any case again"),
    ),
    scene("evaluator", /^# Round \d: journeys/m, lookAndScore(7, "The card does what is due so far.")),
  ];
}

/** A fresh coder takes each feature, and a check closes it. */
export function featureScenes(): Scene[] {
  return [
    planning,
    scene(
      "generator",
      /^# Initialize/m,
      call("list_features", { list: STAGES }),
      writeApp(),
      commitAndHandOver("The server and the card are set up"),
    ),
    scene(
      "generator",
      /^# Round 1: feature 1/m,
      call("browser", { steps: CHECKS.duplicate.steps }),
      call("hand_over", { summary: "Adding and refusing hold. Stamps are not saved yet" }),
    ),
    scene("evaluator", /^# Round 1: test/m, saveChecks({ "F1.1": CHECKS.adding, "F1.2": CHECKS.duplicate })),
    scene("generator", /^# Round 2: feature 2/m, saveOnStamp, commitAndHandOver("Stamping a book saves the card")),
    scene("evaluator", /^# Round 2: test/m, saveChecks({ "F1.3": CHECKS.keeping })),
    scene("evaluator", /^# Round 2: journeys/m, lookAndScore(8, "Adding, refusing and stamping all hold.")),
  ];
}

/** The same first draft, and nobody to find its bug. */
export function soloScenes(): Scene[] {
  return [scene("generator", /reading list/, writeApp())];
}
