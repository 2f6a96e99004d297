import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { call, type Scene, sdkCall } from "./scenes.ts";

export const BRIEF = "a reading list that remembers what I have finished";

const APP = fileURLToPath(new URL("../../demo/reading-list/", import.meta.url));
const source = (name: string): string => readFileSync(APP + name, "utf8");

const spec = {
  name: "Due Back",
  overview: "A reading list kept like a library card: write a book in, stamp it when you finish.",
  audience: "One reader with more books than evenings.",
  dataModel: "A book has a title and is either waiting or finished.",
  design: "A manila checkout card on library-green cloth, typewriter titles, and a red date stamp for finished books.",
  features: [
    {
      title: "The card",
      description: "Every book on one card, with a count of those still waiting.",
      stories: [
        { text: "A reader adds a book and sees it on the card.", source: "brief" },
        { text: "A title that is already on the card is refused, with the reason.", source: "planner" },
        { text: "A reader marks a book finished, and it is still finished later.", source: "brief", keepsData: true },
      ],
    },
  ],
};

const home = { do: "goto", path: "/" };
const add = (title: string): object[] => [
  { do: "fill", target: 'role=textbox[name="Title"]', value: title },
  { do: "click", target: 'role=button[name="Add"]', proves: true },
];
const waiting = (count: number): object => ({ expect: "text", target: "#count", equals: `${count} waiting` });
const finishing = [home, { do: "click", target: 'role=checkbox[name="Middlemarch"]', proves: true }, waiting(1)];
const staysFinished = [...finishing, { do: "restart" }, waiting(1)];

const checks = [
  {
    criterion: "F1.1",
    title: "An added book is listed and counted",
    steps: [home, ...add("Kindred"), { expect: "text", target: "#books", contains: "Kindred" }, waiting(3)],
  },
  {
    criterion: "F1.2",
    title: "A duplicate title is refused",
    steps: [
      home,
      ...add("middlemarch"),
      { expect: "text", target: "#problem", contains: "already on the card" },
      waiting(2),
    ],
  },
];

const UNSAVED = "    book.finished = Boolean(finished);\n";
const look = call("browser", { steps: [home], show: "screenshot" });
const commit = (message: string): Scene["turns"][number] =>
  sdkCall("Bash", { command: `git add -A && git commit -qm "${message}"`, description: "commit" });
const scores = (functionality: number, reason: string): object => ({
  depth: { score: 7, reason: "It does the one job that it promises." },
  functionality: { score: functionality, reason },
  design: { score: 8, reason: "The card and the stamp come from the subject." },
  code: { score: 7, reason: "Small and plain, with input checked on the server." },
  summary: reason,
});

/** The app as first written forgets a finished book when it restarts. Only the replayed check decides the outcome. */
export function readingListScenes(): Scene[] {
  const files = readdirSync(APP).map((name) => ({ name: "Write", input: { file_path: name, content: source(name) } }));
  const finding = {
    criterion: "F1.3",
    title: "A restart forgets which books are finished",
    observed: "Middlemarch was stamped finished, and was waiting again after a restart.",
    cause: "The PATCH handler changes the book in memory and never calls save().",
    file: "server.mjs",
    line: source("server.mjs").split(UNSAVED)[0]?.split("\n").length,
    harm: "loses-data",
    check: {
      title: "A finished book stays finished after a restart",
      steps: staysFinished,
      failsAt: staysFinished.length,
    },
  };
  return [
    { role: "planner", cue: /^# Plan/m, turns: [call("submit_spec", spec)] },
    {
      role: "generator",
      cue: /^# Round 1: build/m,
      turns: [
        { calls: files },
        commit("Build the card"),
        call("browser", { steps: finishing }),
        call("hand_over", { summary: "The card lists, adds and stamps books." }),
      ],
    },
    {
      role: "evaluator",
      cue: /^# Round 1: test/m,
      turns: [call("save_checks", { checks }), call("file_finding", finding)],
    },
    {
      role: "evaluator",
      cue: /^# Round 1: journeys/m,
      turns: [look, call("score", scores(4, "It forgets what was finished."))],
    },
    {
      role: "generator",
      cue: /^# Round 2: repair/m,
      turns: [
        sdkCall("Read", { file_path: "server.mjs" }),
        sdkCall("Edit", {
          file_path: "server.mjs",
          old_string: `${UNSAVED}    return`,
          new_string: `${UNSAVED}    save();\n    return`,
        }),
        commit("Save a book when it is stamped"),
        call("hand_over", { summary: "Stamping a book now saves the card." }),
      ],
    },
    {
      role: "evaluator",
      cue: /^# Round 2: journeys/m,
      turns: [look, call("score", scores(8, "Adding, refusing and stamping all hold."))],
    },
  ];
}
