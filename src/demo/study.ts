import type { Turn } from "../app/fakes/scripted-reply.ts";
import { StudyFile } from "../lab/study/schema.ts";
import type { ModelRequest } from "./model-server.ts";
import { BRIEF, CHECKS, editServer, saveChecks, saveOnStamp, submitSpec, writeApp } from "./reading-list.ts";
import { call, commitAndHandOver, type Scene, scene, shellCall } from "./scenes.ts";

// The script decides only what is written. The first draft has two bugs, and whether they are found, repaired and
// counted is up to the live checks.

export const DEMO_STUDY = StudyFile.parse({
  title: "Does a reading list need an evaluator?",
  budget: 40,
  repeats: 4,
  briefs: { "reading list": BRIEF },
  settings: { stack: "none", budget: 2, sweepSeconds: 0 },
  ablate: ["evaluator", "designGuide"],
  grader: { budget: 1, sweepSeconds: 0 },
});

const STORIES = [
  { text: "A reader adds a book and sees it listed.", check: CHECKS.adding },
  { text: "A title that is already listed is refused, in any case of letters.", check: CHECKS.duplicate },
  { text: "A book that was marked finished is still finished later.", check: CHECKS.keeping, keepsData: true },
].map((story, index) => ({ ...story, id: `F1.${index + 1}` }));

const writeCriteria = call("submit_spec", {
  ...Object.fromEntries(["name", "overview", "audience", "dataModel", "design"].map((field) => [field, "Unused."])),
  features: [
    {
      title: "Reading",
      description: "Unused.",
      stories: STORIES.map(({ text, keepsData }) => ({ text, keepsData, source: "brief" })),
    },
  ],
});

const [ANY_CASE, SAME_CASE] = ["book.title.toLowerCase() === title.toLowerCase()", "book.title === title"];

/** With no design guide among its instructions, the generator leaves the page unstyled. */
function firstDraft(_: string, { body }: ModelRequest): Turn {
  const hasGuide = JSON.stringify(body.system).includes("## Design guide");
  const unstyle = `node -e 'fs.writeFileSync("index.html", fs.readFileSync("index.html", "utf8").replace(/<style>[^]*<.style>/, ""))'`;
  return shellCall(hasGuide ? "true" : unstyle, "settle the look");
}

const together = (...turns: Turn[]): Turn => ({ calls: turns.flatMap(({ calls = [] }) => calls) });

/** It suspects what the source suggests. The harness takes neither a pass nor a finding without replaying its check. */
function testAfterReading(conversation: string): Turn {
  const suspects = conversation.includes(SAME_CASE) ? STORIES.slice(1) : [];
  const sound = STORIES.filter((story) => !suspects.includes(story));
  const findings = suspects.map(({ id, text, check }) =>
    call("file_finding", {
      criterion: id,
      title: `Not so: ${text}`,
      observed: "Its check fails.",
      cause: "See server.mjs.",
      check: { ...check, failsAt: check === CHECKS.keeping ? check.steps.length : check.steps.length - 1 },
    }),
  );
  return together(saveChecks(Object.fromEntries(sound.map(({ id, check }) => [id, check]))), ...findings);
}

function scoreWhatWasSeen(conversation: string): Turn {
  const isWhole = conversation.includes("3 of 3 criteria pass");
  const isStyled = conversation.includes("box-sizing");
  return call("score", {
    depth: { score: 7, reason: "It does the one job that it promises." },
    functionality: {
      score: isWhole ? 8 : 4,
      reason: isWhole ? "Everything holds." : "It forgets, and lists a book twice.",
    },
    design: { score: isStyled ? 8 : 7, reason: isStyled ? "The card comes from the subject." : "Bare, and clear." },
    code: { score: 7, reason: "Small and plain." },
    summary: isWhole ? "It keeps a reading list." : "It cannot be trusted with a reading list.",
  });
}

export function studyScenes(): Scene[] {
  const look = call("browser", { show: "screenshot" });
  return [
    scene("planner", /^# Write the criteria/m, writeCriteria),
    scene("planner", /^# Plan/m, submitSpec),
    {
      role: "generator",
      cue: /^# Round 1: build/m,
      turns: [
        writeApp(),
        ...editServer(ANY_CASE, SAME_CASE),
        firstDraft,
        ...commitAndHandOver("The card lists, adds and stamps books"),
      ],
    },
    scene(
      "generator",
      /^# Round 2: repair/m,
      saveOnStamp,
      editServer(SAME_CASE, ANY_CASE),
      commitAndHandOver("Stamps are saved, and titles match in any case"),
    ),
    {
      role: "evaluator",
      cue: /^# Round \d: test/m,
      turns: [testAfterReading],
    },
    { role: "evaluator", cue: /^# Round \d: journeys/m, turns: [look, scoreWhatWasSeen] },
  ];
}
