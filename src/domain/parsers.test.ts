import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDeadline } from "./settings/deadline.ts";
import { Manifest } from "./settings/manifest.ts";
import { Settings } from "./settings/settings.ts";
import { parseCriteria } from "./spec/criteria-list.ts";
import { UsageError } from "./util/errors.ts";
import { parseYaml } from "./util/yaml.ts";

const seeded = { seed: 11, numRuns: 300 };
const NOW = new Date(2027, 0, 15, 22, 30).getTime();

test("criteria read the same whatever the list's marks, blank lines and line ends", () => {
  const texts = fc.array(
    fc.constantFrom(
      "Adds a todo",
      "3.5 stars are shown",
      "用户可以登录",
      "-5 is refused",
      "#tags are links",
      "*Bold* works",
    ),
    { minLength: 1 },
  );
  const mark = fc.constantFrom(
    "",
    "- ",
    "  * ",
    "12. ",
    "3) ",
    "- [ ] ",
    "- [x] ",
    "• ",
    "1、",
    "☐ ",
    "a) ",
    "十二、",
    "③",
    "\uF0B7\t",
  );
  fc.assert(
    fc.property(texts, mark, fc.constantFrom("\n", "\r\n", "\n\n", "\n---\n"), (criteria, prefix, end) => {
      expect(parseCriteria(`\uFEFF## Must${end}${criteria.map((text) => prefix + text).join(end)}${end}`, "f")).toEqual(
        criteria,
      );
    }),
    seeded,
  );
});

test("titles, comments, fences and a table's header are no criteria, and no cell of a row is lost", () => {
  const text =
    "Shop\n====\n<!-- to do:\nask Ann -->\n| Id | Rule |\n|--|--|\n| 1 | It adds | at once |\n\n- # of items shows\n~~~md\n# More\n- It prints\n~~~";
  expect(parseCriteria(text, "f")).toEqual(["1 | It adds | at once", "# of items shows", "It prints"]);
});

test("a list item that an editor wrapped is one criterion, and an item under it is another", () => {
  const text =
    "- A todo is\u00a0added\n  and counted\n  at once\n  - It is kept\nIt prints\n  It exports\n<!-- later -->";
  expect(parseCriteria(text, "f")).toEqual([
    "A todo is added and counted at once",
    "It is kept",
    "It prints",
    "It exports",
  ]);
});

test.each([
  ["```yaml\nbudget: 5\n```", /f:1: .*Remove the ```/],
  ["// cap\nbudget: 5", /f:1: .*comment with #/],
  ["roles:\n\tplanner: {}", /f:2: .*Indent with spaces/],
  ["budget：5", /f:1: .*plain colon/],
  ["rounds: 2\nbudget:\u00a05\nmodel: a", /f:2: .*no-break/],
  ["budget: 5\n---\nbudget: 6", /f:3: a second document/],
])("a slip in a file is named: %j", (text, message) => expect(() => parseYaml(text, Settings, "f")).toThrow(message));

test.each([
  ["07:00", new Date(2027, 0, 16, 7)],
  ["23:15", new Date(2027, 0, 15, 23, 15)],
  ["7am", new Date(2027, 0, 16, 7)],
  ["12:30 AM", new Date(2027, 0, 16, 0, 30)],
  ["6h", new Date(NOW + 6 * 3600_000)],
  ["1h30m", new Date(NOW + 90 * 60_000)],
  ["2027-01-31 07:00", new Date(2027, 0, 31, 7)],
  ["2027-01-31T07:00:00Z", new Date(Date.UTC(2027, 0, 31, 7))],
])("--until %s", (text, time) => expect(parseDeadline(text, NOW)).toBe(time.getTime()));

test.each(["", "7", "25:00", "0h", "2027-02-30 07:00", "2020-01-01 07:00", "01/02/2027 07:00"])(
  "--until %j is refused",
  (text) => {
    expect(() => parseDeadline(text, NOW)).toThrow(UsageError);
  },
);

test("any text is either understood or refused with a usage error", () => {
  const pieces = fc.constantFrom(
    "budget",
    "services",
    "web",
    "start",
    ": ",
    "\n",
    "  ",
    "- ",
    "*a",
    "&a ",
    "[",
    "}",
    "5",
    "h",
    ":",
    "---",
    "\t",
  );
  const parsers = [
    (text) => parseYaml(text, Settings, "f"),
    (text) => parseYaml(text, Manifest, "f"),
    (text) => parseDeadline(text, NOW),
  ];
  fc.assert(
    fc.property(fc.string({ unit: pieces }), fc.constantFrom(...parsers), (text, parse) => {
      try {
        expect(parse(text)).toBeDefined();
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
      }
    }),
    seeded,
  );
});

test("a manifest's mistakes are given with their lines, and its paths stay inside the app", () => {
  const text = "services:\n  web:\n    dir: ../..\n    start: x\ndatabase: /etc/db\n";
  expect(() => parseYaml(text, Manifest, "m.yaml")).toThrow(/m.yaml:3: services.web.dir.*\nm.yaml:5: database/);
});
