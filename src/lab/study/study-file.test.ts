import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { whyNoCall } from "./format.ts";
import { gatherStudyMaterials } from "./materials.ts";
import { cellsOf, costAtCaps } from "./plan.ts";
import { readStudyFile } from "./study-file.ts";

const START = "budget: 500\nbriefs:\n  counter: a counter\n";

function read(text, { files = {}, folder = temporaryFolder(), ...given } = {}) {
  writeFiles(folder, { "trial.yaml": text, ...files });
  return readStudyFile(join(folder, "trial.yaml"), given);
}
const names = ({ variants }) => variants.map(({ name }) => name);

test("each shipped study is valid, fits its cap, and has the runs to make a call", () => {
  const folder = join(import.meta.dirname, "../../../studies");
  expect(readdirSync(folder)).toEqual(expect.arrayContaining(["daw.yaml", "game-maker.yaml"]));
  for (const plan of readdirSync(folder).map((name) => readStudyFile(join(folder, name)))) {
    expect(costAtCaps(plan)).toBeLessThanOrEqual(plan.budget);
    expect(whyNoCall(plan)).toBeUndefined();
  }
});

test("ablate switches off one part at a time, and only those that the baseline uses", () => {
  const always = ["baseline", "no-planner", "no-evaluator"];
  const last = ["no-designGuide", "no-examples", "no-deepen"];
  expect(names(read(`${START}ablate: true`))).toEqual([...always, ...last]);
  expect(names(read(`${START}ablate: true\nsettings: { mode: features }`))).toEqual([...always, "no-resets", ...last]);
  const { variants } = read(`${START}ablate: [contracts]\nvariants:\n  full: { mode: sprints, rounds: 2 }`);
  const [full, ablated] = variants.map(({ settings }) => settings);
  expect(ablated).toEqual({ ...full, parts: { ...full.parts, contracts: false } });
});

test("a variant lies over --model, which lies over the shared settings, and none of them reaches the grader", () => {
  const text = `${START}settings: { model: shared, rounds: 2, parts: { planner: false } }
variants:
  plain:
  own: { model: own, parts: { examples: false } }`;
  const plan = read(text, { model: "flag" });
  expect(names(plan)).toEqual(["plain", "own"]);
  expect(plan.variants.map(({ settings }) => settings)).toMatchObject([
    { model: "flag", rounds: 2, parts: { planner: false, examples: true } },
    { model: "own", rounds: 2, parts: { planner: false, examples: false } },
  ]);
  expect(plan.grader).toEqual(read(START).grader);
});

test("briefs and criteria can be files beside the study, saved on Windows", () => {
  const files = { "idea.md": "\uFEFFa counter\r\n", "list.txt": "1. It counts.\r\n\r\n2. It resets.\r\n" };
  const text = "\uFEFFbudget: 99\r\nbriefs:\r\n  zähler: { file: idea.md, criteria: list.txt }\r\n";
  expect(read(text, { files }).briefs).toEqual([
    { name: "zähler", text: "a counter", criteria: ["It counts.", "It resets."] },
  ]);
});

test.each([
  ["briefs: { a: b }", /budget: give the cap for the whole study/],
  ["budget: 5\nbriefs: {}", /there are no briefs/],
  ["budget: 5\nbriefs: { a: { criteria: [b] } }", /the brief "a" is empty/],
  [`${START}repeat: 3`, /trial.yaml:4: "repeat" is not known here. Did you mean "repeats"/],
  [`${START}variants: { a: { mode: design } }`, /variant "a": There is no mode "design"/],
  [`${START}variants: { a: { sandbox: false } }`, /"sandbox" is not known here/],
  [`${START}variants: { 2: {} }`, /a name starts with a letter/],
  [`${START}ablate: [contracts]`, /in continuous mode, makes no use of contracts/],
  [`${START}ablate: true\nsettings: { mode: solo }`, /nothing to switch off/],
  [`${START}ablate: [planer]`, /a list from: planner, evaluator/],
  [`${START}ablate: [planner]\nvariants: { a: {}, no-planner: {} }`, /Rename your own/],
  [`${START}ablate: true\nrepeats: 500`, /3000 cells, over the limit of 2000/],
])("a mistake is named: %j", (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test("cells come a whole block at a time, and keep their ids when repeats are added", () => {
  const text = "budget: 9\nbriefs: { a: one, b: two }\nablate: true";
  const [few, more] = [2, 3].map((repeats) => cellsOf(read(text, { repeats })));
  expect(more.slice(0, few.length)).toEqual(few);
  expect(new Set(more.map(({ id }) => id)).size).toBe(36);
  const blocks = Array.from({ length: 6 }, (_, index) => more.slice(index * 6, index * 6 + 6));
  for (const block of blocks) expect(new Set(block.map(({ brief, repeat }) => brief.name + repeat)).size).toBe(1);
  expect(new Set(blocks.map(([first]) => first.variant.name)).size).toBeGreaterThan(1);
});

test("whatever a field holds, the result is a plan or a plain error", () => {
  const folder = temporaryFolder();
  const field = fc.constantFrom("title", "budget", "repeats", "briefs", "settings", "variants", "ablate", "grader");
  const key = fc.constantFrom("a", "constructor", "mode", "parts", "text", "criteria");
  const value = fc.anything({ key, maxDepth: 2, values: [fc.boolean(), fc.nat(3), fc.constantFrom(null, "", "solo")] });
  const property = fc.property(field, value, (name, given) => {
    try {
      expect(cellsOf(read(stringify({ budget: 9, briefs: { a: "b" }, [name]: given }), { folder }))).not.toEqual([]);
    } catch (error) {
      expect(error).toBeInstanceOf(UsageError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a file that ends in --- is read as a settings file is", () => {
  expect(names(read(`---\n${START}variants:\n  plain:\n---\n`))).toEqual(["plain"]);
});

const WITH_CRITERIA = "budget: 500\nbriefs:\n  counter:\n    text: a counter\n    criteria: ";

test.each([
  ["a block in the study", "|\n      1. It adds, by one.\n      2. It resets.", ""],
  ["a list in JSON", "list.txt", '[\n  "It adds, by one.",\n  "It resets."\n]'],
  ["a spreadsheet's column", "list.txt", '"It adds, by one."\r\nIt resets.\r\n'],
  ["a list in YAML", "list.txt", '- "It adds, by one."\n- It resets.'],
])("criteria are read from %s", (_, given, text) => {
  const { briefs } = read(WITH_CRITERIA + given, { files: { "list.txt": text } });
  expect(briefs[0].criteria).toEqual(["It adds, by one.", "It resets."]);
});

test("other JSON is refused, and not taken for criteria line by line", () => {
  const files = { "list.json": '[\n  { "content": "It adds." }\n]' };
  expect(() => read(`${WITH_CRITERIA}list.json`, { files })).toThrow(/list.json is JSON, and no list of texts/);
});

test.each([
  ["brand/list.txt", "assets: brand"],
  ["[It adds.]", "assets: ."],
  ["brand/list.txt", "stack: ./brand"],
])("criteria in %s are not handed to builders by %s", (criteria, setting) => {
  const plan = read(`${WITH_CRITERIA}${criteria}\nsettings: { ${setting} }`, {
    files: { "brand/list.txt": "It adds." },
  });
  expect(() => gatherStudyMaterials({ env: {}, cwd: "/" }, plan)).toThrow(
    /holds criteria, and lies in the `(assets|stack)`/,
  );
});
