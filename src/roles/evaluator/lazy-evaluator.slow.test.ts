import { expect, test } from "vitest";
import {
  building,
  counterFiles,
  countingSteps,
  handOver,
  happyScenes,
  planning,
  STORY,
  saveCheck,
  score,
  scoring,
  screenshot,
  specWith,
  testing,
  write,
} from "../../../test/support/counter.ts";
import { boardFiles } from "../../../test/support/team-board.ts";
import { createWorld, toolResults } from "../../../test/support/world.ts";
import { call, scene } from "../../demo/scenes.ts";

const click = (name) => ({ do: "click", target: `role=button[name="${name}"]`, proves: true });
const shows = (target, contains) => ({ expect: "text", target, contains });
const restart = { do: "restart" };

const keepingNote = [click("Note"), shows("#notes", "Milk"), restart, shows("#notes", "Milk")];
const inviting = [click("Invite"), shows("#toast", "Invited")];
const STORIES = [
  {
    text: "A note is saved on the server for the team",
    lazy: keepingNote,
    refusal: /emptied the browser's storage/,
    honest: keepingNote,
  },
  {
    text: "A task is there after a restart",
    lazy: [click("Task"), shows("#tasks", "Sweep"), restart, shows("h1", "Board")],
    refusal: /also holds on fresh data/,
    honest: [click("Task"), shows("#tasks", "Sweep"), restart, shows("#tasks", "Sweep")],
  },
  {
    text: "Inviting sends an email",
    lazy: inviting,
    refusal: /promises a mail/,
    honest: [...inviting, { expect: "mail", to: "ann@example.com", subject: "Join" }],
  },
  {
    text: "The board exports as CSV",
    lazy: inviting,
    refusal: /promises a download/,
    honest: [
      { ...click("Note"), proves: false },
      shows("#notes", "Milk"),
      click("Export CSV"),
      { expect: "download", name: "*.csv", contains: "Milk" },
    ],
  },
  {
    text: "Archiving moves the notes",
    lazy: [click("Archive"), shows("#toast", "Archived")],
    refusal: /failed at step \d: .*500/,
    honest: [click("Archive"), shows("#toast", "Archived"), { do: "reload" }, shows("#archived", "2 archived")],
  },
];

async function buildBoard(works, checks) {
  // The planner is lazy too: it marks nothing as kept or promised, and calls every story content.
  const stories = STORIES.map(({ text }) => ({ text, source: "brief", kind: "content" }));
  const world = await createWorld([
    planning(call("submit_spec", specWith(...stories))),
    building(1, write(boardFiles(works)), handOver()),
    testing(1, ...STORIES.map((story, index) => saveCheck(story[checks], `F1.${index + 1}`))),
    ...happyScenes,
  ]);
  const { summary } = await world.build({ rounds: 1 });
  return {
    summary,
    replies: toolResults(world.requestsOf("evaluator").findLast(({ text }) => text.includes("# Round 1: test"))),
  };
}

test("lazy checks prove none of five broken features, each for its own reason", async () => {
  const { summary, replies } = await buildBoard(false, "lazy");
  expect(replies).toEqual(STORIES.map(({ refusal }) => expect.stringMatching(refusal)));
  expect(summary).toMatchObject({ outcome: "failed", criteria: { passed: 0, unverified: 5 } });
});

test("honest checks prove all five once they work", async () => {
  const { summary, replies } = await buildBoard(true, "honest");
  expect(summary, replies.join("\n")).toMatchObject({ outcome: "passed", criteria: { passed: 5 } });
});

test("a round passes once the sweep's error is decided and a reused check has been replaced", async () => {
  const files = counterFiles();
  files["index.html"] += "<button>Export</button>";
  const twice = [...countingSteps(), ...countingSteps("Add", "2")];
  const reviews = [
    { criterion: "F1.1", isWhole: true, reason: "One click is all that it asks." },
    { criterion: "F1.2", isWhole: false, reason: "It never clicks again." },
  ];
  const dismissal = call("decide_errors", { decisions: [{ error: 1, reason: "The brief wants it inert." }] });
  const world = await createWorld([
    planning(call("submit_spec", specWith(STORY, { ...STORY, text: "Two clicks add two." }))),
    building(1, write(files), handOver()),
    scene("evaluator", /Sent back, as C2 proves only a part: It never clicks again/, saveCheck(twice, "F1.2")),
    testing(1, saveCheck(), saveCheck(countingSteps(), "F1.2")),
    scoring(1, call("review_proofs", { reviews }), dismissal, screenshot, score()),
    ...happyScenes,
  ]);
  const { summary } = await world.build({ rounds: 1, sweepSeconds: 120 });
  expect(summary, summary.reason).toMatchObject({ outcome: "passed", criteria: { passed: 2 } });

  const task = (heading) => world.requestsOf("evaluator").find(({ text }) => text.includes(heading)).text;
  expect(task("# Round 1: journeys")).toMatch(/Error 1, dead-control.*Export.*Step 1: no request.*same steps as C1/);
  expect(task("# Round 1: loose ends")).toMatch(/F1\.2 Two clicks.*C3:/);
  expect(world.events("checks-read").map(({ checks }) => checks)).toEqual([
    ["C1", "C2"],
    ["C2", "C3"],
  ]);
});
