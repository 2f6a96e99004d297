import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Turn } from "../app/fakes/scripted-reply.ts";
import { call, editCall, readCall, writeCall } from "./scenes.ts";

// The app that the demos build, and the moves that their scripted roles make on it.

export const BRIEF = "a reading list that remembers what I have finished";

const APP = fileURLToPath(new URL("../../demo/reading-list/", import.meta.url));
export const source = (name: string): string => readFileSync(APP + name, "utf8");

export const SPEC = {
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

export const submitSpec = call("submit_spec", SPEC);

const add = (title: string): object[] => [
  { do: "fill", target: 'role=textbox[name="Title"]', value: title },
  { do: "click", target: 'role=button[name="Add"]', proves: true },
];
const stamp = (title: string): object => ({ do: "click", target: `role=checkbox[name="${title}"]`, proves: true });
const waiting = (count: number): object => ({ expect: "text", target: "#count", equals: `${count} waiting` });
const told = (words: string): object => ({ expect: "text", target: "#problem", contains: words });

export const CHECKS = {
  adding: {
    title: "An added book is listed and counted",
    steps: [...add("Kindred"), waiting(3), { do: "reload" }, { expect: "text", target: "#books", contains: "Kindred" }],
  },
  duplicate: {
    title: "A duplicate title is refused",
    steps: [...add("middlemarch"), told("already on the card"), waiting(2)],
  },
  blank: { title: "A blank title is refused", steps: [...add("  "), told("Write a title"), waiting(2)] },
  spaces: { title: "Spaces do not make a title new", steps: [...add(" Middlemarch "), told("already on the card")] },
  unstamping: {
    title: "A stamp can be taken off",
    steps: [stamp("The Left Hand of Darkness"), waiting(3), { do: "reload" }, waiting(3)],
  },
  keeping: {
    title: "A finished book stays finished after a restart",
    steps: [stamp("Middlemarch"), waiting(1), { do: "restart" }, waiting(1)],
  },
};

export const saveChecks = (byCriterion: Record<string, object>): Turn =>
  call("save_checks", { checks: Object.entries(byCriterion).map(([criterion, check]) => ({ criterion, ...check })) });

/** As first written, the app forgets a finished book when it restarts. */
export const writeApp = (instead: Record<string, string> = {}): Turn => ({
  calls: readdirSync(APP).flatMap((name) => writeCall(name, instead[name] ?? source(name)).calls),
});

export const editServer = (from: string, to: string): Turn[] => [
  readCall("server.mjs"),
  editCall("server.mjs", from, to),
];

const STAMPING = "    book.finished = Boolean(finished);\n";
export const saveOnStamp = editServer(`${STAMPING}    return`, `${STAMPING}    save();\n    return`);

export const fileForgetting = (criterion = "F1.3"): Turn =>
  call("file_finding", {
    criterion,
    title: "A restart forgets which books are finished",
    observed: "Middlemarch was stamped finished, and was waiting again after a restart.",
    cause: "The PATCH handler changes the book in memory and never calls save().",
    file: "server.mjs",
    line: source("server.mjs").split(STAMPING)[0]?.split("\n").length,
    harm: "loses-data",
    check: { ...CHECKS.keeping, failsAt: CHECKS.keeping.steps.length },
  });

export const lookAndScore = (functionality: number, reason: string): Turn[] => [
  call("browser", { show: "screenshot" }),
  call("score", {
    depth: { score: 7, reason: "It does the one job that it promises." },
    functionality: { score: functionality, reason },
    design: { score: 8, reason: "The card and the stamp come from the subject." },
    code: { score: 7, reason: "Small and plain, with input checked on the server." },
    summary: reason,
  }),
];
