import { expect, test } from "vitest";
import { placeOfData, whyNoProof } from "../checks/proof.ts";
import { heldToItsWords } from "./promises.ts";
import { criteriaOf, numberSpec } from "./spec.ts";

const specOf = (text, marks = {}, dataModel = "") =>
  numberSpec({
    overview: "",
    dataModel,
    features: [{ stories: [{ text, source: "brief", kind: "checked", keepsData: false, ...marks }] }],
  });
const held = (text, marks, { dataModel, ...circumstances } = {}) =>
  criteriaOf(heldToItsWords(specOf(text, marks, dataModel), { canRestart: true, ...circumstances }))[0];

test.each([
  ["A note is saved on the server for the team", "stored-on-server"],
  ["Orders are stored in the database.", "stored-on-server"],
  ["A task is there after a restart", "stored-on-server"],
  ["Bookings survive a server restart.", "stored-on-server"],
  ["A sketch is kept in this browser and is still there after a restart.", "stored-in-browser"],
  ["Inviting sends an email", "mailed"],
  ["The guest receives a confirmation e-mail with the date.", "mailed"],
  ["A receipt is emailed to the buyer.", "mailed"],
  ["The guest gets an email and cannot use its link twice.", "mailed"],
  ["The host is notified by email.", "mailed"],
  ["The board exports as CSV", "downloaded"],
  ["A manager exports the week to a PDF.", "downloaded"],
  ["A member downloads the invoice.", "downloaded"],
  ["When the time is up, a chime plays.", "heard"],
  ["Pressing a pad plays its drum sound.", "heard"],
  ["A player moves, and the other player sees it without a reload.", "seen-by-another"],
  ["A comment is visible to other members.", "seen-by-another"],
])("%j is held to its promise however it is marked", (text, promised) => {
  for (const kind of ["checked", "content", "judged"])
    expect(held(text, { kind })).toMatchObject({ kind: "checked", promises: [promised] });
});

test.each([
  "An invalid email is refused.",
  "A visitor gets an error for a malformed email address.",
  "A visitor sends the form with their email.",
  "No email is sent for a draft.",
  "The page says that an email was sent.",
  'The toolbar has a button "Export as CSV".',
  "There is a link to export the board as CSV.",
  "The downloads page lists three files.",
  "Another user cannot see a private note.",
  "Another user sees only their own notes.",
  "After a restart of the game the best score is still shown.",
  "A user turns the sound off.",
  "Another user sees nothing of it.",
  "A wrong address gets an email error.",
  "A user imports a file that was exported as CSV.",
  "The case is heard on Monday.",
])("%j promises nothing beyond the page", (text) => {
  expect(held(text)).toEqual(criteriaOf(specOf(text))[0]);
});

test.each([
  ["Archiving moves the notes", "checked"],
  ["A reader adds a book and sees it listed.", "checked"],
  ["Users can delete a note.", "checked"],
  ["The menu opens when it is clicked.", "checked"],
  ["Add a task to the list", "checked"],
  ["Dragging a card changes its column.", "checked"],
  ["The page is headed Counter.", "content"],
  ["A visitor can see the opening hours.", "content"],
  ["The page shows an Add button and the room types.", "content"],
  ["Booking details are shown in the footer.", "content"],
  ["The user types are listed.", "content"],
  ["Opening the page shows three books.", "content"],
])("%j, marked as content, is %s", (text, kind) => {
  expect(held(text, { kind: "content" }).kind).toBe(kind);
});

test("a matter of taste stays judged, and a mark holds in any language", () => {
  expect(held("The chime that is heard feels gentle.", { kind: "judged" }).kind).toBe("judged");
  expect(held("Einladen verschickt eine Nachricht.", { kind: "content", promises: ["mailed"] }).kind).toBe("checked");
});

test("kept data belongs on the server unless the spec puts it in the browser", () => {
  const place = (text, marks, more) => placeOfData(held(text, { keepsData: true, ...marks }, more));
  expect(place("A book is there later.")).toBe("server");
  expect(place("A book is there after a reload.")).toBe("anywhere");
  expect(place("A book is there later.", { promises: ["stored-in-browser"] })).toBe("anywhere");
  expect(place("A book is there later.", {}, { dataModel: "Books live in localStorage." })).toBe("anywhere");
  expect(place("A book is there later.", {}, { isStatic: true })).toBe("anywhere");
  expect(place("A book is saved on the server.", { promises: ["stored-in-browser"] })).toBe("server");
});

test("a criterion that the run already has stays as it was", () => {
  const text = "Inviting sends an email";
  expect(held(text, {}, { previous: specOf(text) }).promises).toBeUndefined();
});

const click = { do: "click", target: "#go", proves: true };
const toast = { expect: "text", target: "#toast", contains: "Done" };
const user = (name) => ({ do: "user", name });
const mail = { expect: "mail", to: "ann@example.com" };

test.each([
  [
    "mailed",
    [click, mail],
    [
      [mail, click, toast],
      [click, { ...mail, not: true }],
      [click, { expect: "mail" }],
    ],
  ],
  ["downloaded", [click, { expect: "download", contains: "Ann" }], [[click, { expect: "download", name: "*.csv" }]]],
  ["heard", [{ expect: "sound" }, click, { expect: "silence" }], [[click, { expect: "silence" }]]],
  [
    "seen-by-another",
    [click, toast, user("bo"), toast],
    [
      [user("bo"), click, toast],
      [click, user("main"), toast],
    ],
  ],
  ["stored-on-server", [click, toast, user("bo"), toast], [[click, toast, { do: "reload" }, toast]]],
  ["stored-in-browser", [click, { do: "reload" }, toast], [[click, toast, { do: "reload" }]]],
])("a check must read what is %s, even where the app cannot be restarted", (promised, honest, lazy) => {
  const criterion = held("It works.", { promises: [promised] }, { canRestart: false });
  expect(whyNoProof(criterion, { steps: honest })).toBeUndefined();
  for (const steps of [[click, toast], ...lazy]) expect(whyNoProof(criterion, { steps })).toMatch(/^F1.1 promises/);
});

test("someone else's app may keep its data in the browser, unless the criterion needs a server", () => {
  const placeIn = (text) => placeOfData(held(text, {}, { isGiven: true }));
  expect(["A task is there after a restart", "A note is saved on the server"].map(placeIn)).toEqual([
    "anywhere",
    "server",
  ]);
});
