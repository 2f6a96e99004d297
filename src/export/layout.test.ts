import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../test/support/world.ts";
import { Manifest } from "../domain/settings/manifest.ts";
import { folderForExport, newLayout } from "./layout.ts";
import { namer } from "./names.ts";

const config = (settings, name = "playwright.config.ts") => ({
  [name]: `export default defineConfig({\n${settings}\n});`,
});
const MANIFEST = Manifest.parse({ services: { web: { dir: "web", start: "npm start" } } });

test.each([
  [{}, "e2e .spec.js"],
  [{ "package.json": '{ "devDependencies": { "vitest": "^4" } }' }, "e2e .e2e.js"],
  [config("  testDir: './tests/',"), "tests/whetstone .spec.js joined"],
  [config('  // testDir: "old",\n  testDir: path.join(__dirname, "test/e2e"),'), "test/e2e/whetstone .spec.js joined"],
  [
    config('testDir: "e2e", projects: [{ testMatch: /.*\\.setup\\.ts/ }]', "web/playwright.config.mjs"),
    "web/e2e/whetstone .spec.js joined",
  ],
  [{ ...config("  retries: 1,"), "e2e/theirs.spec.ts": "" }, "e2e-2 .spec.js joined"],
  [{ ...config('  testDir: "e2e",\n  testMatch: "**/*.pw.ts",'), "e2e/theirs.pw.ts": "" }, "e2e-2 .spec.js"],
  [config("  testDir,"), "e2e .spec.js"],
  [config('  testDir: "../elsewhere",'), "e2e .spec.js"],
])("the tests of a project with %j lie in %s", async (files, expected) => {
  const root = temporaryFolder();
  writeFiles(root, files);
  const { folder, suffix, isJoined } = await newLayout(root, MANIFEST);
  expect([folder, suffix, ...(isJoined ? ["joined"] : [])].join(" ")).toBe(expected);
});

test("an export gets a folder of its own inside one that holds the project's files", async () => {
  const root = temporaryFolder();
  writeFiles(root, { "src/app.js": "", "e2e/checks/a.yaml": "" });
  const folders = await Promise.all([undefined, "new", "src", "."].map((out) => folderForExport(root, undefined, out)));
  expect(folders).toEqual(["e2e", "new", "src/whetstone", "whetstone"]);
});

test.each([
  [
    ["A user's note isn't lost!", "a users note isnt lost"],
    ["a-users-note-isnt-lost", "a-users-note-isnt-lost-2"],
  ],
  [
    ["../../Setups", "???", "Taken"],
    ["setups-2", "check", "taken-2"],
  ],
  [
    ["点击后加一", "गिनती बढ़ती है"],
    ["点击后加一", "गिनती-बढ़ती-है".normalize()],
  ],
  [
    ["The basket keeps every item that was added before the visitor signed in"],
    ["the-basket-keeps-every-item-that-was-added-before"],
  ],
])("tests titled %j are named %j", (titles, names) => {
  expect(titles.map(namer(["Taken"]))).toEqual(names);
});
