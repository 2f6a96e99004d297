import { existsSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { countingSteps, STORY, specWith } from "../../../test/support/counter.ts";
import { filesHolding, temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { Manifest } from "../../domain/settings/manifest.ts";
import { inherit, withInherited } from "../../domain/spec/inherited-spec.ts";
import { numberSpec, SpecDraft } from "../../domain/spec/spec.ts";
import { applyToLedger, emptyLedger } from "../../domain/state/ledger.ts";
import { ownTests, readDeliveredTests } from "../../export/delivered-tests.ts";
import { updateTests } from "../../export/update-tests.ts";
import { isDelivered } from "../../workspace/delivered-files.ts";
import { filesUnder } from "../../workspace/files.ts";
import { hashOf } from "../../workspace/generated-files.ts";
import { findLauncher, updateLauncher, writeLauncher } from "../../workspace/launcher.ts";
import { wantedTests } from "./wanted-tests.ts";

const SIGN_IN = [{ do: "click", target: "#sign-in" }];
const checkOf = (label, use) => ({ title: `${label} works`, ...(use && { use }), steps: countingSteps(label) });
const saved = (id, criterion, check) => ({ type: "check-saved", round: 1, stored: { id, criterion, check } });
const specOf = (labels, more) =>
  numberSpec(SpecDraft.parse({ ...specWith(...labels.map((text) => ({ ...STORY, text }))), ...more }));
const LABELS = ["One", "Two", "Three", "Four"];
const FIRST_RUN = [
  { type: "spec-written", spec: specOf(LABELS) },
  { type: "setup-saved", name: "sign in", steps: SIGN_IN },
  ...LABELS.map((label, index) => saved(`C${index + 1}`, `F1.${index + 1}`, checkOf(label, "sign in"))),
];

async function deliver(root, events, before) {
  const ledger = emptyLedger();
  for (const event of events) applyToLedger(ledger, event);
  const present = await readDeliveredTests(root);
  const wanted = await wantedTests(ledger, ledger.spec, before, present);
  return (await updateTests(root, present, { ...wanted, launcher: "start.mjs" })).outdated;
}

/** A change in which every earlier check passed at first. It adds one, as C5 of its own. */
async function followUp(root, { replaces = [], events = [], check = checkOf("Reset"), isOld = false } = {}) {
  const before = await readDeliveredTests(root);
  const { spec, stored } = inherit(before.spec, before.checks);
  const idOf = (title) => stored.find((each) => each.check.title.startsWith(title));
  const change = specOf(["Reset"], { name: "Add a reset", design: "As the other buttons.", dataModel: "No change." });
  const all = [
    ...stored.map(({ id, criterion, check }) => saved(id, criterion, check)),
    { type: "baseline-taken", baseline: { commands: [], earlierChecks: isOld ? undefined : stored } },
    {
      type: "spec-written",
      spec: withInherited(
        change,
        spec,
        replaces.map((title) => idOf(title).criterion),
      ),
    },
    ...events.map((event) => event(idOf)),
    saved(`C${stored.length + 1}`, "F1.1", check),
  ];
  return deliver(root, all, before);
}

async function deliveredApp({ hashes = true } = {}) {
  const root = temporaryFolder();
  await deliver(root, FIRST_RUN);
  const at = (path) => join(root, "e2e", path);
  const read = (path) => readFileSync(at(path), "utf8");
  const edit = (path, change) => writeFiles(root, { [`e2e/${path}`]: change(read(path)) });
  if (!hashes) edit(".generated", (list) => list.replace(/^\w+ {2}/gm, ""));
  const all = () => Object.fromEntries(filesUnder(at("")).map((path) => [path, read(path)]));
  /** The files that some work adds (+), changes (~) and deletes (-). */
  async function touchedBy(work) {
    const before = all();
    await work();
    const after = all();
    const paths = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
    return paths.sort().map((path) => `${path in before ? (path in after ? "~" : "-") : "+"}${path}`);
  }
  return { root, at, read, edit, touchedBy };
}

const amending = (title) => (idOf) => saved(idOf(title).id, idOf(title).criterion, checkOf("Renamed", "sign in"));

test.each([true, false])("a follow-up adds its check and touches nothing else (hashes: %s)", async (hashes) => {
  const { root, at, read, edit, touchedBy } = await deliveredApp({ hashes });
  edit("tests/three-works.spec.js", (text) => text.replace(/}\);\n$/, "  expect(1).toBe(1);\n});\n"));
  edit("playwright.config.js", (text) => text.replace("300_000", "9000"));
  edit("checks/one-works.yaml", (text) => `# Mine\n${text}`);
  edit("spec.json", (text) => JSON.stringify({ ...JSON.parse(text), owner: "Ana" }, null, "\t"));
  renameSync(at("checks/two-works.yaml"), at("checks/second.yaml"));
  renameSync(at("tests/two-works.spec.js"), at("tests/second.spec.js"));
  for (const path of ["checks/four-works.yaml", "tests/four-works.spec.js", "README.md"]) rmSync(at(path));
  writeFiles(at("tests"), { "mine.spec.js": "" });

  expect(await ownTests(await readDeliveredTests(root))).toEqual(
    ["mine", "second", "three-works"].map((name) => `tests/${name}.spec.js`),
  );
  expect(await touchedBy(async () => expect(await followUp(root)).toEqual([]))).toEqual([
    "~.generated",
    "+checks/reset-works.yaml",
    "~spec.json",
    "+tests/reset-works.spec.js",
  ]);
  const { spec, proves, changes, owner } = JSON.parse(read("spec.json"));
  expect([spec.name, spec.design, spec.dataModel, owner]).toEqual(["Counter", "Plain.", "A number.", "Ana"]);
  expect(spec.features.map(({ criteria }) => criteria.map(({ id }) => id).join())).toEqual([
    "F1.1,F1.2,F1.3,F1.4",
    "F2.1",
  ]);
  expect([proves["one-works"], proves["reset-works"], changes]).toMatchObject([
    "F1.1",
    "F2.1",
    [{ name: "Add a reset" }],
  ]);

  expect(await touchedBy(() => followUp(root, { check: checkOf("Undo") }))).toEqual([
    "~.generated",
    "+checks/undo-works.yaml",
    "~spec.json",
    "+tests/undo-works.spec.js",
  ]);
  const next = await readDeliveredTests(root);
  expect(inherit(next.spec, next.checks).spec.design).toMatch(/^Plain\.\n\nSince "Add a reset": As the other/);
});

test.each([true, false])("outdated checks are rewritten or dropped only if untouched (hashes: %s)", async (hashes) => {
  const { root, at, read, edit, touchedBy } = await deliveredApp({ hashes });
  edit("tests/one-works.spec.js", (text) => text.replaceAll("\n", "\r\n"));
  edit("checks/three-works.yaml", (text) => text.replace("Three works", "Three really works"));
  renameSync(at("checks/four-works.yaml"), at("checks/last.yaml"));
  const outdated = [];
  const change = { replaces: ["One", "Four"], events: [amending("Two"), amending("Three")] };
  const touched = await touchedBy(async () => outdated.push(...(await followUp(root, change))));

  // With no hashes, a check and a test that disagree could each be the edited one.
  expect(touched.filter((path) => !/\/(one|reset)-works|spec\.json|generated/.test(path))).toEqual([
    "+checks/renamed-works.yaml",
    "~checks/two-works.yaml",
    "-tests/four-works.spec.js",
    "+tests/renamed-works.spec.js",
    ...(hashes ? ["-tests/three-works.spec.js"] : []),
    "~tests/two-works.spec.js",
  ]);
  expect(touched).toEqual(expect.arrayContaining(["-checks/one-works.yaml", "-tests/one-works.spec.js"]));
  expect(outdated).toEqual(expect.arrayContaining(["e2e/checks/three-works.yaml", "e2e/checks/last.yaml"]));
  const { spec, proves } = JSON.parse(read("spec.json"));
  expect(spec.features[0].criteria.map(({ text }) => text)).toEqual(["Two", "Three"]);
  expect(proves).toEqual({ "two-works": "F1.2", "renamed-works": "F1.3", "reset-works": "F2.1" });
});

test("a follow-up that 0.1.0 began overwrites no earlier check", async () => {
  const { root, touchedBy } = await deliveredApp({ hashes: false });
  const touched = await touchedBy(() => followUp(root, { isOld: true, events: [amending("Two")] }));
  expect(touched.filter((path) => path.includes("checks/"))).toEqual([
    "+checks/renamed-works.yaml",
    "+checks/reset-works.yaml",
  ]);
});

test("a later delivery of the same run leaves the user's files, and finds a name beside them", async () => {
  const { root, at, read, edit, touchedBy } = await deliveredApp();
  edit("tests/one-works.spec.js", (text) => `// Mine\n${text}`);
  edit("spec.json", (text) => text.replace("Plain.", "Bold."));
  rmSync(at("tests/two-works.spec.js"));
  writeFiles(at("tests"), { "five-works.spec.js": "mine" });
  const events = [
    ...FIRST_RUN,
    saved("C1", "F1.1", { ...checkOf("Uno"), title: "One works" }),
    saved("C5", "F1.1", checkOf("Five")),
  ];

  expect(
    await touchedBy(async () => expect(await deliver(root, events)).toEqual(["e2e/tests/one-works.spec.js"])),
  ).toEqual([
    "~.generated",
    "+checks/five-works-2.yaml",
    "~checks/one-works.yaml",
    "~spec.json",
    "+tests/five-works-2.spec.js",
  ]);
  expect(JSON.parse(read("spec.json"))).toMatchObject({
    spec: { design: "Bold." },
    proves: { "five-works-2": "F1.1" },
  });
  expect(await touchedBy(() => deliver(root, events))).toEqual([]);
});

test("a new check carries a set-up that the user's own file lacks, and gets the package that it needs", async () => {
  const { root, read, edit } = await deliveredApp();
  edit("tests/setups.js", (text) => `// Mine\n${text}`);
  edit("package.json", (text) => text.replace('"e2e"', '"ours"'));
  const before = read("tests/setups.js");
  const steps = [...countingSteps(), { expect: "sql", query: "select 1", equals: 1 }];
  const events = [() => ({ type: "setup-saved", name: "as admin", steps: [{ do: "click", target: "#admin" }] })];
  await followUp(root, { events, check: { title: "Reset works", use: "as admin", steps } });

  expect(read("tests/setups.js")).toBe(before);
  expect(read("tests/reset-works.spec.js")).toContain("#admin");
  expect(read("tests/reset-works.spec.js")).not.toContain("setups.js");
  expect(read("package.json")).toMatch(/"ours"[\s\S]*node-sqlite3-wasm/);
});

test("the tests' folder is found where the user moved it, and an app's own e2e/ is left alone", async () => {
  const root = temporaryFolder();
  writeFiles(root, { "e2e/theirs.js": "theirs", "test/unit.js": "" });
  await deliver(root, FIRST_RUN);
  renameSync(join(root, "e2e-2"), join(root, "test/browser"));
  await followUp(root);
  const paths = ["e2e/theirs.js", "test/unit.js", "test/browser/checks/reset-works.yaml"];
  expect(paths.map((path) => isDelivered(root, path))).toEqual([false, false, true]);
  expect(filesUnder(join(root, "e2e"))).toEqual(["theirs.js"]);
  expect(["e2e-2", "test/browser/checks/reset-works.yaml"].map((path) => existsSync(join(root, path)))).toEqual([
    false,
    true,
  ]);
});

test("nothing is written through a link, or where the list points outside the folder", async () => {
  const { root, at, edit } = await deliveredApp();
  const outside = temporaryFolder();
  renameSync(at("tests"), join(outside, "tests"));
  symlinkSync(join(outside, "tests"), at("tests"));
  writeFiles(root, { "app.js": "" });
  edit(".generated", (list) => `${list}e3b0c44298fc1c14  tests/../../app.js\n`);
  const before = filesUnder(outside);
  await deliver(root, [...FIRST_RUN, saved("C5", "F1.1", checkOf("Five"))]);
  expect([filesUnder(outside), existsSync(join(root, "app.js"))]).toEqual([before, true]);
});

const manifestOf = (start) => Manifest.parse({ services: { web: { start } } });

test.each([
  ["as delivered", (script) => script, true],
  ["with no hash", (script) => script.replace(/ \/\/ As delivered.*/, ""), true],
  ["formatted", (script) => script.replace(/^( +)"(\w+)":/gm, "$1$2:"), true],
  ["edited", (script) => script.replace("node one.js", "node mine.js"), false],
])(
  "a launcher keeps the user's edits, and its manifest is renewed unless it is one (%s)",
  async (_, change, renews) => {
    const root = temporaryFolder();
    await writeLauncher(root, manifestOf("node one.js"));
    const script = change(readFileSync(join(root, "start.mjs"), "utf8")).replace(/^.*/, "// Port 4800 is ours.");
    rmSync(join(root, "start.mjs"));
    writeFiles(root, { "run.mjs": script });

    const name = await findLauncher(root);
    const earlier = async () => [manifestOf("node one.js")];
    expect(await updateLauncher(root, name, manifestOf("node two.js"), earlier)).toBe(renews);
    const now = readFileSync(join(root, "run.mjs"), "utf8");
    const withoutCopy = (text) => text.replace(/const manifest = \{[\s\S]*?\n\};.*/, "");
    expect([withoutCopy(now), now.includes("node two.js")]).toEqual([withoutCopy(script), renews]);
  },
);

test("a runtime that its owner has not changed is renewed", async () => {
  const { root, read, edit } = await deliveredApp();
  const latest = read("support/runtime.js");
  edit("support/runtime.js", () => "// older");
  edit(".generated", (list) => list.replace(hashOf(latest), hashOf("// older")));

  await followUp(root);

  expect(read("support/runtime.js") === latest).toBe(true);
  expect(read("tests/reset-works.spec.js")).toContain('"../support/index.js"');
});

test("an older runtime that its owner has changed stays, and new tests run on the latest beside it", async () => {
  const { root, read, edit, touchedBy } = await deliveredApp();
  const latest = read("support/runtime.js");
  edit("support/runtime.js", () => "// older, and mine");
  edit(".generated", (list) => list.replace(hashOf(latest), hashOf("// older")));

  const touched = await touchedBy(() => followUp(root, { check: checkOf("Reset", "sign in") }));

  expect(touched.filter((path) => path.startsWith("~"))).toEqual(["~.generated", "~spec.json"]);
  expect(read("support/latest/runtime.js") === latest).toBe(true);
  expect(read("support/latest/index.js")).toContain('"../../../start.mjs"');
  expect(read("tests/reset-works.spec.js").match(/from ".*"/g)).toEqual(['from "../support/latest/index.js"']);
});

test("a known issue's test is an expected failure that names it, until a follow-up finds it fixed", async () => {
  const root = temporaryFolder();
  const finding = { id: "B1", title: 'Five is "off"', round: 1, checkpoint: "a", check: "C5" };
  await deliver(root, [
    ...FIRST_RUN,
    { type: "built", round: 1, checkpoint: "a" },
    saved("C5", undefined, checkOf("Five")),
    { type: "finding-filed", finding },
    { type: "finding-filed", finding: { ...finding, id: "B2", check: "C1", criterion: "F1.1" } },
  ]);
  const marked = () => filesHolding(join(root, "e2e/tests"), "test.fail(").map((file) => readFileSync(file, "utf8"));
  expect(marked()).toEqual([expect.stringContaining(`test.fail(true, 'Known issue: B1 Five is "off"');`)]);
  await followUp(root);
  expect([marked(), existsSync(join(root, "e2e/tests/five-works.spec.js"))]).toEqual([[], true]);
});

test("checks that were delivered with no tests get theirs in a follow-up", async () => {
  const { root, at, edit } = await deliveredApp();
  for (const path of readdirSync(at("")))
    if (!/checks|spec.json|generated/.test(path)) rmSync(at(path), { recursive: true });
  edit(".generated", (list) => list.replace(/^\w+ {2}(?!checks|spec.json).*\n/gm, ""));
  await followUp(root);
  const names = ["four", "one", "reset", "three", "two"].map((name) => `${name}-works.spec.js`);
  expect(readdirSync(at("tests"))).toEqual([...names, "setups.js"].sort());
});
