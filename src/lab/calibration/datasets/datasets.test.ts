import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../../../test/support/world.ts";
import { Settings } from "../../../domain/settings/settings.ts";
import { UsageError } from "../../../domain/util/errors.ts";
import { evaluatorSettings } from "../evaluator.ts";
import { readDataset, specimensNamed } from "./choose.ts";
import { parseLabels } from "./web-test-bench.ts";

function datasetOf(files, wanted = "my apps") {
  const cwd = temporaryFolder();
  writeFiles(join(cwd, "my apps"), files);
  return readDataset({ cwd, env: { WHETSTONE_HOME: cwd } }, wanted);
}

const labels = (index) =>
  JSON.stringify({
    index,
    instruction: "一个商店",
    category: "Commerce",
    checklist: [
      { id: 1, content: "Adds to the cart.", class: "functionality", pass: true },
      { id: 2, content: "价格不能为负。", class: "constraint", pass: false, bug: "It can." },
    ],
  });

test("the built-in set has at least 30 bugs, of every kind and subtlety, each with a fixed twin", () => {
  const { specimens } = datasetOf({}, "planted");
  const bugs = specimens.flatMap(({ answers }) => answers.filter(({ passes }) => !passes));
  expect(bugs.length).toBeGreaterThanOrEqual(30);
  expect(new Set(bugs.flatMap(({ groups }) => groups))).toEqual(
    new Set(["forms", "canvas", "sound", "API", "stored data", "obvious", "plain", "subtle"]),
  );
  const sound = specimens.filter(({ answers }) => answers.every(({ passes }) => passes));
  expect(sound.map(({ family }) => family)).toEqual([...new Set(specimens.map(({ family }) => family))]);
});

test("WebTestBench is read from zip files and folders, with a byte-order mark, CRLF and blank lines", async () => {
  const zip = zipSync({
    "Shop_1/package.json": strToU8("{}"),
    "Shop_1/src/main.js": strToU8("main"),
    "Shop_1/../escaped.txt": strToU8("out"),
  });
  const { specimens, notes } = datasetOf({
    "WebTestBench.jsonl": `\uFEFF${["Shop_1", "Shop_2", "Shop_3"].map(labels).join("\r\n\r\n")}\r\n`,
    "web_applications_zip/Shop_1.zip": zip,
    "web_applications/Shop_2/package.json": "{}",
    "web_applications/Shop_2/node_modules/left/index.js": "",
  });
  expect(specimens.map(({ name }) => name)).toEqual(["Shop_1", "Shop_2"]);
  expect(notes).toContain("1 of the 3 labelled apps are not in the folder.");
  expect(specimens[0].answers[1]).toEqual({
    criterion: "价格不能为负。",
    passes: false,
    reason: "It can.",
    groups: ["constraint"],
  });
  const [zipped, plain] = [join(temporaryFolder(), "app"), temporaryFolder()];
  await Promise.all([specimens[0].layOut(zipped), specimens[1].layOut(plain)]);
  expect(readdirSync(zipped).sort()).toEqual(["package.json", "src", "whetstone-app.yaml"]);
  expect(existsSync(join(zipped, "../escaped.txt"))).toBe(false);
  expect(readdirSync(plain).sort()).toEqual(["package.json", "whetstone-app.yaml"]);
});

const answers = (replace) =>
  `\uFEFFcriteria:\r\n\r\n  - text: 加一\r\n    bug: { is: It adds two., file: index.html, replace: "${replace}", with: "$& + 2" }\r\n`;

test("a user's own planted bug changes the broken twin alone, with its text as written", async () => {
  const { specimens } = datasetOf({ "n/answers.yaml": answers("n + 1"), "n/app/index.html": "<p>n + 1</p>" });
  const pages = [];
  for (const specimen of specimens) {
    const folder = temporaryFolder();
    await specimen.layOut(folder);
    pages.push([specimen.name, specimen.answers[0].passes, readFileSync(join(folder, "index.html"), "utf8")]);
  }
  expect(pages).toEqual([
    ["n/broken", false, "<p>$& + 2</p>"],
    ["n/fixed", true, "<p>n + 1</p>"],
  ]);
});

test.each([
  [{ "answers.yaml": answers("absent"), "app/index.html": "" }, /answers.yaml: .* has 0 times, not once/],
  [{ "answers.yaml": "criteria:\n  - txt: x\n", "app/index.html": "" }, /answers.yaml:2: .*Did you mean "text"/],
  [{ "answers.yaml": answers("n") }, /app is not a folder/],
  [{ "WebTestBench.jsonl": `${labels("a")}\n{"index":"b"}` }, /WebTestBench.jsonl:2: instruction/],
  [{ "WebTestBench.jsonl": labels("../a") }, /must be the name of the app's folder/],
  [{ "WebTestBench.jsonl": labels("a") }, /has no app beside it/],
  [{ "notes.txt": "" }, /holds neither/],
])("a faulty dataset is refused with its cause (%#)", (files, message) => {
  expect(() => datasetOf(files)).toThrow(message);
});

test("an unknown dataset, an unknown app and a store with no marks each say what to do", () => {
  expect(() => datasetOf({}, "plantd")).toThrow(/Give planted, marks/);
  expect(() => datasetOf({}, "marks")).toThrow(/no marks to learn from/);
  expect(() => specimensNamed(datasetOf({}, "planted"), ["maze", "zzz"])).toThrow(/No app's name holds "zzz"/);
});

test("any line of labels is read or refused with its place", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json()), (line) => {
      try {
        return parseLabels(`${labels("a")}\n${line}`, "file").length === 1;
      } catch (error) {
        return error instanceof UsageError && error.message.startsWith("file:2: ");
      }
    }),
    { seed: 8 },
  );
});

test("only the user's own apps are given the user's secrets", () => {
  const appEnvFor = (dataset) => evaluatorSettings(Settings.parse({ appEnv: "/secrets.env" }), dataset).appEnv;
  const downloaded = datasetOf({ "WebTestBench.jsonl": labels("shop"), "shop/package.json": "{}" });
  const own = datasetOf({ "answers.yaml": "criteria: [{ text: It opens. }]", "app/index.html": "Hello" });
  expect([downloaded, datasetOf({}, "planted"), own].map(appEnvFor)).toEqual([undefined, undefined, "/secrets.env"]);
});

test.each([
  ["\n", /is empty/],
  ['[\n  { "index": "a" }\n]', /:1: each line must be one whole JSON object/],
])("labels saved as %j are refused with the cause", (text, cause) => {
  expect(() => datasetOf({ "WebTestBench.jsonl": text })).toThrow(cause);
});
