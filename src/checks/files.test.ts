import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { partsOf } from "../browser/targets/selectors.ts";
import { Steps } from "../domain/checks/steps.ts";
import { UsageError } from "../domain/util/errors.ts";
import { checkFiles, readChecks } from "./files.ts";

const root = await mkdtemp(join(tmpdir(), "check-files-"));
afterAll(() => rm(root, { recursive: true }));

async function folderOf(files) {
  const folder = await mkdtemp(join(root, "case-"));
  for (const [name, text] of files instanceof Map ? files : Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), text);
  }
  return folder;
}

const simple = (title, rest = "") => `title: ${title}\n${rest}steps:\n  - { do: reload }\n`;

test("a folder gives its YAML and JSON checks in natural order", async () => {
  const folder = await folderOf({
    "10.yml": `${simple("c")}---\n${simple("d")}`,
    "2.yaml": `\ufeff${simple("添加待办")}`.replaceAll("\n", "\r\n"),
    "more/list.json": `\ufeff${JSON.stringify([{ title: "e", steps: [{ do: "back" }] }], null, "\t")}`,
    "notes.md": "Not a check",
  });
  const { checks } = await readChecks([folder, join(folder, "2.yaml")]);
  expect(checks.map(({ check }) => check.title)).toEqual(["添加待办", "c", "d", "e"]);
});

test("a single file finds its set-up in a folder above it", async () => {
  const folder = await folderOf({ "setups.yaml": "in:\n  - { do: back }\n", "a/b.yaml": simple("b", "use: in\n") });
  expect((await readChecks([join(folder, "a/b.yaml")])).setups).toEqual({ in: [{ do: "back" }] });
});

test("text that looks like a number stays as it was typed", async () => {
  const text = "title: 1.10\nsteps:\n  - { do: fill, target: a, value: 007 }\n  - { expect: json, equals: 4.50 }";
  const { checks } = await readChecks([await folderOf({ "a.yaml": text })]);
  expect(checks[0].check).toMatchObject({ title: "1.10", steps: [{ value: "007" }, { equals: 4.5 }] });
});

test.each([
  [`${simple("a")}  - { do: clik }`, /a\.yaml:4: step 2, `do`: "clik" is not one of/],
  [`${simple("a")}  - do: click\n    target: #add`, /a\.yaml:5: step 2, `target`: .*[Qq]uote/],
  [`${simple("a")}  - { do: click, target: #add }\n`, /a\.yaml:\d: .*Quote text/],
  [simple("a", "uses: in\n"), /a\.yaml:2: `uses` is not a field/],
  [simple("a", "use: in\n"), /a\.yaml:2: no set-up is named "in"/],
  ["title: a\nsteps: []", /a\.yaml:2: `steps`: needs at least one step/],
  ["", /There is no check in/],
  [Buffer.from("title: caf\xe9", "latin1"), /a\.yaml: is not UTF-8/],
])("a malformed check is refused with its place and cause: %#", async (text, message) => {
  const error = await readChecks([await folderOf({ "a.yaml": text })]).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(message);
});

test("written checks read back the same, one step a line, inside their folder", async () => {
  const text = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("a\nb", "007", "null", "#a", "a: b", "x ".repeat(90)),
  );
  const step = fc.oneof(
    fc.record({ do: fc.constant("fill"), target: text.filter(Boolean), value: text }),
    fc.record({ do: fc.constant("api"), path: text, json: fc.jsonValue({ maxDepth: 2 }) }),
  );
  const list = fc
    .array(step, { minLength: 1, maxLength: 4 })
    .map((steps) => Steps.parse(JSON.parse(JSON.stringify(steps))));
  const property = fc.asyncProperty(fc.oneof(text, fc.constantFrom("../up", "setups")), list, async (name, steps) => {
    const check = { title: "t", use: "in", steps };
    const files = checkFiles(
      [
        { name, check },
        { name, check },
      ],
      { in: steps },
    );
    expect([...files.keys()].filter((path) => path.includes("/"))).toEqual([]);
    expect([...files.values()][0].trimEnd().split("\n")).toHaveLength(3 + steps.length);
    const read = await readChecks([await folderOf(files)]);
    expect(read).toMatchObject({ checks: [{ check }, { check }], setups: { in: steps } });
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a target is split only outside quotes", () => {
  const part = fc.oneof(
    fc.string().map((text) => `text=${JSON.stringify(text)}`),
    fc.constantFrom("text=It's", "ul > li", "a[title='x >> y']", 'text="a >> b"'),
  );
  const property = fc.property(fc.array(part, { minLength: 1 }), (parts) => {
    expect(partsOf(parts.join(" >> "))).toEqual(parts);
  });
  fc.assert(property, { seed: 1 });
});
