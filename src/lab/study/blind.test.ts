import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { MANIFEST } from "../../../test/support/counter.ts";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { Manifest } from "../../domain/settings/manifest.ts";
import { checkpointsFolder } from "../../journal/run-folder.ts";
import { readmeHeading } from "../../run/deliver/own-files.ts";
import { Checkpoints } from "../../workspace/checkpoints.ts";
import { completeReadme } from "../../workspace/delivered-files.ts";
import { freeTestsFolder } from "../../workspace/generated-files.ts";
import { writeLauncher } from "../../workspace/launcher.ts";
import { copyBlinded } from "./blind.ts";

/** Delivers the files as a run does, and returns the blinded copy's. */
async function blinded(files, { spec, before } = {}) {
  const root = temporaryFolder();
  const [workspace, runDir, copy] = ["workspace", "run", "copy"].map((name) => join(root, name));
  writeFiles(workspace, { "whetstone-app.yaml": MANIFEST, ".git/COMMIT_EDITMSG": "Sprint 2", ...files });
  before?.(workspace);
  const launcher = await writeLauncher(workspace, Manifest.parse({ services: { web: { start: "node server.js" } } }));
  const history = { start: { brief: "a counter" }, ledger: { spec }, startCommand: `node ${launcher}` };
  await completeReadme(workspace, readmeHeading(history), history.startCommand);
  const tests = { ".generated": "checks/C1.yaml", "checks/C1.yaml": "title: It counts" };
  if (spec) writeFiles(join(workspace, freeTestsFolder(workspace)), tests);
  const git = which.sync("git");
  const checkpoint = await (await Checkpoints.open(git, checkpointsFolder(runDir), workspace)).save();
  await copyBlinded(git, { runDir, history }, checkpoint, copy);
  const paths = readdirSync(copy, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [path.slice(copy.length + 1), readFileSync(path, "utf8")]));
}

const spec = { name: "Tally", overview: "Counts clicks." };

test("the same code comes out the same, whether a harness or a lone agent delivered it", async () => {
  const code = { "server.js": "serve();\n" };
  const traces = {
    "whetstone-app.yaml": `# From the skeleton\n${MANIFEST}tests: [npm test]\n`,
    "SPEC.md": "F1.1 It counts",
    "claude-progress.txt": "Sprint 1 is done",
  };
  const harness = await blinded({ ...code, ...traces }, { spec });
  expect(Object.keys(harness).sort()).toEqual(["server.js", "whetstone-app.yaml"]);
  expect(harness).toEqual(await blinded(code));
});

test("comments and the README lose what tells of the harness, and the sample login stays", async () => {
  const files = await blinded(
    {
      "app.js": "// F1.2: refuse blanks\nadd(); // sprint 3 work, for the evaluator\n",
      "api.py": "# Fixes B2 in round 2\nsave()\n",
      "README.md": "# Tally\n\n```sh\nnode start.mjs\n```\n\nThe evaluator proved it.\nQA login: ann, password 1234\n",
    },
    { spec },
  );
  expect(files["app.js"] + files["api.py"] + files["README.md"]).not.toMatch(/F1|sprint|B2|round|start\.mjs|evaluator/);
  expect(files["README.md"]).toContain("ann, password 1234");
});

test("nothing that the app runs, shows or serves is changed", async () => {
  const own = {
    "game.js": 'const banner = "Round 2"; fetch("HELP.md");\nconst text = `\n# Round 1\n`;\n',
    "index.html": '<h1>Sprint 1</h1><a href="//x.test/F1.1">é</a>',
    "HELP.md": "Round 1 is easy.",
    "posts/first.md": "Feature 1",
    "start.mjs": "import './game.js';",
    "e2e/own.js": "own();",
  };
  expect(await blinded(own, { spec })).toMatchObject(own);
});

test("a link is never written through", async () => {
  const outside = temporaryFolder();
  writeFiles(outside, { "theirs.js": "// F1.1 sprint 1\n" });
  const before = (workspace) => {
    for (const name of ["app.js", "README.md"]) symlinkSync(join(outside, "theirs.js"), join(workspace, name));
  };
  await blinded({}, { before });
  expect(readFileSync(join(outside, "theirs.js"), "utf8")).toBe("// F1.1 sprint 1\n");
});
