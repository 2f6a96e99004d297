import fc from "fast-check";
import { expect, test } from "vitest";
import { covers, lossesBetween, steady, store } from "./stored-data.ts";

function dataOf(tables) {
  const data = new Map();
  for (const [name, rows] of Object.entries(tables)) store(data, name, rows);
  return data;
}
const lostPlaces = (before, after) => lossesBetween(dataOf(before), dataOf(after)).map(({ place }) => place);

const people = [
  { id: 1, name: "Ada Lovelace", city: "London", fee: 12.5, visits: 2, paid: 1, state: "open", seen: "2026-03-01" },
  { id: 2, name: "山田太郎", city: "Kyoto", fee: 3, visits: 1, paid: 0, state: "open", seen: "2026-03-02" },
  { id: 3, name: "Zoë Ng", city: "London", fee: 7.25, visits: 3, paid: 1, state: "done", seen: "2026-03-02" },
];
const each = (change) => ({ people: people.map(change) });
const halves = (name) => (name.includes(" ") ? name.split(" ") : [name.slice(0, 2), name.slice(2)]);

test.each(
  Object.entries({
    "a renamed table": { members: people },
    "a renamed column": each(({ name, ...rest }) => ({ ...rest, title: name })),
    "a split column": each(({ name, ...rest }) => ({ ...rest, first: halves(name)[0], last: halves(name)[1] })),
    "joined columns": each(({ name, city, ...rest }) => ({ ...rest, label: `${name} (${city})` })),
    "a split table": {
      ...each(({ city, ...rest }) => ({ ...rest, city_id: city === "London" ? 1 : 2 })),
      cities: ["London", "Kyoto"].map((name, id) => ({ id: id + 1, name })),
    },
    "a new unit": each(({ fee, ...rest }) => ({ ...rest, cents: fee * 100 })),
    "a flag that becomes a label": each(({ paid, ...rest }) => ({ ...rest, payment: paid ? "paid" : "due" })),
    "a label that becomes a flag": each(({ state, ...rest }) => ({ ...rest, isDone: state === "done" })),
    "dates that become numbers": each((row) => ({ ...row, seen: Date.parse(row.seen) })),
    "new keys": each((row) => ({ ...row, id: `k-${"abc"[row.id - 1]}` })),
    "rows that become JSON": { "people.json": JSON.stringify({ version: 2, people }) },
  }),
)("%s loses nothing", (_, after) => {
  expect(lostPlaces({ people }, after)).toEqual([]);
});

test.each([
  ["a dropped column", each(({ city, ...rest }) => rest), "people.city"],
  ["a column replaced by a default", each(({ name, ...rest }) => ({ ...rest, title: "Untitled" })), "people.name"],
  ["numbers replaced by a default", each(({ visits, ...rest }) => ({ ...rest, count: 1 })), "people.visits"],
  ["numbers that are also ids", { members: people.map(({ visits, ...rest }) => rest) }, "people.visits"],
  ["half of a split column", each(({ name, ...rest }) => ({ ...rest, first: halves(name)[0] })), "people.name"],
  ["numbers replaced by others", each(({ fee, ...rest }) => ({ ...rest, rank: rest.id + 20 })), "people.fee"],
  ["dates replaced by others", each((row) => ({ ...row, seen: `2027-01-0${row.id}` })), "people.seen"],
  ["rounding", each((row) => ({ ...row, fee: Math.round(row.fee) })), "people.fee"],
  ["a cleared flag", each((row) => ({ ...row, paid: 0 })), "people.paid"],
  ["a deleted row", { people: people.slice(0, 2) }, "people.city"],
  ["a row left out of a renamed table", { members: people.slice(1) }, "people.name"],
])("%s is a loss", (_, after, place) => {
  expect(lostPlaces({ people }, after)).toContain(place);
});

test("a table of links may not be dropped, though the keys between two joined tables may", () => {
  const [users, links] = [[{ id: 5, name: "Ada" }], [{ user_id: 5, team_id: 9 }]];
  expect(lostPlaces({ users, links }, { users })).toEqual(["links.user_id", "links.team_id"]);
  const bios = [{ id: 1, user_id: 5, bio: "Counts things" }];
  expect(lostPlaces({ users, bios }, { users: [{ ...users[0], bio: "Counts things" }] })).toEqual([]);
});

test("any rows are whole under new names and in any order, and are lost when emptied", () => {
  const cell = fc.oneof(fc.integer({ min: 1 }), fc.stringMatching(/^[a-z][a-z ]{0,12}$/));
  const property = fc.property(fc.array(fc.record({ a: cell, b: cell }), { minLength: 1 }), (rows) => {
    expect(lostPlaces({ old: rows }, { new: rows.map(({ a, b }) => ({ x: b, y: a })).reverse() })).toEqual([]);
    expect(lostPlaces({ old: rows }, { old: [] })).toEqual(["old.a", "old.b"]);
  });
  fc.assert(property, { seed: 1 });
});

test("what changes between two starts is not held to", () => {
  const reading = (boot) => dataOf({ state: { boot, owner: "Ada" } });
  expect([...steady(reading("one"), reading("two")).values()]).toEqual([[], ["Ada"]]);
});

test("a name covers its table, column or folder, and no longer name", () => {
  const names = ["notes", "notes.text", "Text", "note", "text.notes", "uploads/", "."];
  expect(names.filter((name) => covers(name, "app.db: notes.text"))).toEqual(["notes", "notes.text", "Text"]);
  expect(covers("uploads/", "uploads/a.png")).toBe(true);
});
