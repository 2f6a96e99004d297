import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { Action, Expectation } from "../src/domain/checks/steps.ts";
import { examplesIn, ROOT } from "../test/support/examples.ts";

const read = (file) => readFileSync(join(ROOT, file), "utf8");
const ajv = new Ajv({ validateFormats: false, strictTuples: false, allowUnionTypes: true });
for (const file of readdirSync(join(ROOT, "schemas")))
  ajv.addSchema(JSON.parse(read(`schemas/${file}`)), file.replace(".json", ""));
const problemsOf = (schema, value) => (ajv.validate(schema, value) ? "" : ajv.errorsText());
const tracked = (glob) =>
  execFileSync("git", ["ls-files", "-z", glob], { cwd: ROOT, encoding: "utf8" }).split("\0").filter(Boolean);

test.each([
  ["settings", "setups/*.yaml"],
  ["manifest", "*/whetstone-app.yaml"],
  ["check", "test/apps/*/check.yaml"],
  ["study", "studies/*.yaml"],
  ["answers", "calibration/*/answers.yaml"],
])("the %s schema accepts %s", (schema, glob) => {
  expect(tracked(glob)).not.toEqual([]);
  for (const file of tracked(glob)) {
    for (const document of parseAllDocuments(read(file))) expect(problemsOf(schema, document.toJS()), file).toBe("");
  }
});

test.each([
  ["settings", "settings.md"],
  ["settings", "installing.md"],
  ["manifest", "manifest.md"],
  ["check", "checks.md"],
])("the %s schema accepts the first example in %s", (schema, page) => {
  expect(problemsOf(schema, parse(examplesIn(page, "yaml")[0]))).toBe("");
});

test.each([
  ["settings", "{}", "budgte: 5"],
  ["settings", "thresholds: { design: 8 }", "thresholds: { design: 11 }"],
  ["manifest", "{ services: { web: { start: go } }, tests: npm test }", "services: { web: { install: go } }"],
  [
    "check",
    "[{ title: T, steps: [{ do: fill, target: a, value: 7 }] }]",
    "{ title: T, steps: [{ do: fill, target: a }] }",
  ],
  ["check", "{ title: T, steps: [{ expect: json, equals: { a: [1] } }] }", "{ title: T, steps: [{ do: clik }] }"],
  [
    "study",
    "{ budget: 9, briefs: { 计数: a counter }, ablate: [planner] }",
    "{ budget: 9, briefs: {}, ablate: [plan] }",
  ],
  ["setups", "in: [{ expect: text, equals: Hi }]", "in: [{ expect: text, equal: Hi }]"],
])("the %s schema accepts %s and refuses %s", (schema, good, bad) => {
  expect(problemsOf(schema, parse(good))).toBe("");
  expect(problemsOf(schema, parse(bad))).not.toBe("");
});

test("an editor is offered every kind of step", () => {
  const kinds = JSON.parse(read("schemas/check.json")).definitions.step.anyOf;
  expect(kinds.map(({ properties }) => (properties.do ?? properties.expect).const)).toEqual(
    [...Action.options, ...Expectation.options].map(({ shape }) => (shape.do ?? shape.expect).value),
  );
});
