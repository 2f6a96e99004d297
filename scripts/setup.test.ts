import { chmodSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ROOT } from "../test/support/examples.ts";
import { temporaryFolder, writeFiles } from "../test/support/world.ts";

const BUILT = ["dist/cli/main.js", "dist/web/app.js", "schemas/settings.json"];

/** A built clone in miniature, on a machine whose only programs are stand-ins that say how they were called. */
function createClone(...programs) {
  const root = temporaryFolder();
  writeFiles(root, {
    "package.json": '{ "type": "module" }',
    "package-lock.json": "{}",
    "scripts/setup.mjs": readFileSync(join(ROOT, "scripts/setup.mjs")),
    "scripts/build.mjs": 'console.log("building")',
    "src/index.ts": "",
    "web/main.tsx": "",
    "dist/browser/engine/chromium.js": "export const findChromium = () => true",
  });
  writeFiles(root, Object.fromEntries(BUILT.map((file) => [file, ""])));
  for (const name of ["git", "bwrap", "pgrep", "initdb", "python3", ...programs]) {
    writeFiles(root, { [`bin/${name}`]: `#!/bin/sh\necho ${name} "$@"` });
    chmodSync(join(root, "bin", name), 0o755);
  }
  const options = { cwd: root, env: { PATH: join(root, "bin") }, extendEnv: false, reject: false };
  return { root, setUp: (...args) => execa(process.execPath, ["scripts/setup.mjs", ...args], options) };
}

test("a clone is built again after an edit to the dashboard, or a build that stopped halfway", async () => {
  const [edited, halfway] = [createClone(), createClone()];
  expect(await edited.setUp()).toMatchObject({ exitCode: 0, stderr: "" });
  const later = new Date(Date.now() + 60_000);
  utimesSync(join(edited.root, "web/main.tsx"), later, later);
  rmSync(join(halfway.root, "schemas/settings.json"));
  for (const { setUp } of [edited, halfway]) expect(await setUp()).toMatchObject({ stdout: "", stderr: "building" });
});

test("the slow suite fetches only what is missing from conda-forge, or says that it needs micromamba", async () => {
  const { root, setUp } = createClone("micromamba", "temporal");
  expect((await setUp("--for-slow-tests")).stderr).toContain(
    `micromamba create -y -q -p ${root}/.tools --override-channels -c conda-forge actionlint`,
  );
  writeFiles(root, { ".tools/bin/actionlint": "" });
  expect(await setUp("--for-slow-tests")).toMatchObject({ exitCode: 0, stderr: "" });
  expect(await createClone().setUp("--for-slow-tests")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/need temporal and actionlint.*install micromamba/),
  });
});
