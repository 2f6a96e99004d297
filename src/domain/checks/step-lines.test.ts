import fc from "fast-check";
import { expect, test } from "vitest";
import { lineOf, TypedSteps } from "./step-lines.ts";
import { Steps } from "./steps.ts";

const read = (line) => TypedSteps.parse([line])[0];

test.each([
  ["fill label=Name | Ann", { do: "fill", target: "label=Name", value: "Ann" }],
  ["fill label=Code | 007", { do: "fill", target: "label=Code", value: "007" }],
  ["fill label=Word | try", { do: "fill", target: "label=Word", value: "try" }],
  ["fill label=Word | null", { do: "fill", target: "label=Word", value: "null" }],
  ["fill label=Sum | a=[1, 2]", { do: "fill", target: "label=Sum", value: "a=[1, 2]" }],
  ['fill label=Name | "  "', { do: "fill", target: "label=Name", value: "  " }],
  ["fill label=Name |", { do: "fill", target: "label=Name", value: "" }],
  ["!click button=Add | try", { do: "click", target: "button=Add", try: true, proves: true }],
  ["click [draggable] | at=[50%, 3]", { do: "click", target: "[draggable]", at: ["50%", 3] }],
  ["upload text=Choose | a.txt | text=Hi", { do: "upload", target: "text=Choose", name: "a.txt", text: "Hi" }],
  ["api /notes | json={title: Hi, n: 2}", { do: "api", path: "/notes", json: { title: "Hi", n: 2 } }],
  ["dialog accept=false", { do: "dialog", accept: false }],
  ["reload", { do: "reload" }],
  ["?text Saved", { expect: "text", target: "body", contains: "Saved" }],
  ["?not text #total | 12", { expect: "text", target: "#total", contains: "12", not: true }],
  ["?text #total | matches=a|b", { expect: "text", target: "#total", matches: "a|b" }],
  ["?count li | above=2", { expect: "count", target: "li", above: 2 }],
  ["?json items.length | 3", { expect: "json", at: "items.length", equals: 3 }],
  ['?json code | "3"', { expect: "json", at: "code", equals: "3" }],
  ["?json note | null", { expect: "json", at: "note", equals: null }],
  [
    "?sql select a || b as n from t | [{n: x}]",
    { expect: "sql", query: "select a || b as n from t", equals: [{ n: "x" }] },
  ],
  ["?pixel canvas | [4, 4] | #fff", { expect: "pixel", target: "canvas", at: [4, 4], color: "#fff" }],
  ["present row=Ann", { expect: "present", target: "row=Ann" }],
])("%s", (line, step) => {
  expect(read(line)).toEqual(step);
  expect(TypedSteps.parse([step])).toEqual([step]);
});

test("a line that is wrong gets the error of the step that it stands for", () => {
  const errorOf = (...lines) => TypedSteps.safeParse(lines).error.issues[0].message;
  expect(errorOf("reload", "clack button=Add")).toMatch(/^step 2, `do`: "clack" is not one of goto/);
  expect(errorOf("fill label=Name")).toMatch(/`value`: is missing/);
  expect(errorOf("click button=Add | twice")).toMatch(/`twice`: no such field/);
});

test("whatever a step's text, what is shown of it reads back as that step", () => {
  const pieces = ["a", " ", " | ", "=", '"', "\\", "\n", "[", "]", "{", "}", "1", "try", "null", "value", "#"];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, text, (first, second) => {
      const steps = Steps.parse([
        { do: "fill", target: `x${first}`, value: second, proves: true },
        { expect: "text", contains: first, not: true },
        { expect: "json", at: first, equals: second },
      ]);
      const shown = steps.map(lineOf).map((line) => (line.startsWith("{") ? JSON.parse(line) : line));
      expect(TypedSteps.parse(shown)).toEqual(steps);
    }),
    { seed: 7, numRuns: 300 },
  );
  expect(lineOf(read("!fill label=Name | Ann"))).toBe("!fill label=Name | Ann");
  expect(lineOf(read("?not text Saved"))).toBe("?not text Saved");
});
