import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { APPS } from "../../test/support/browser-apps.ts";
import { deliver, linkPackages, playwrightTest } from "../../test/support/delivered-app.ts";
import { temporaryFolder, writeFiles } from "../../test/support/world.ts";
import { readChecks } from "../checks/files.ts";

const STATIC_SITE = {
  "whetstone-app.yaml": "services: { web: { start: node serve.cjs } }",
  "serve.cjs": `require("http").createServer((_, response) =>
    response.setHeader("content-type", "text/html").end(require("fs").readFileSync("index.html"))).listen(process.env.PORT)`,
};

test("each defect's test fails on the broken app and passes on its twin", async () => {
  const home = temporaryFolder();
  const defects = readdirSync(APPS).filter((name) => existsSync(join(APPS, name, "check.yaml")));
  const projects = [];
  for (const defect of defects) {
    const [{ check }] = (await readChecks([join(APPS, defect, "check.yaml")])).checks;
    for (const twin of ["broken", "fixed"]) {
      const root = join(home, `${defect}-${twin}`);
      writeFiles(root, STATIC_SITE);
      cpSync(join(APPS, defect, twin), root, { recursive: true });
      projects.push({ name: `${defect}-${twin}`, testDir: join(await deliver(root, [check]), "tests") });
    }
  }
  // One run for all fourteen, on the delivered settings.
  const first = join(projects[0].testDir, "..");
  linkPackages(first, home);
  writeFiles(home, {
    "playwright.config.mjs": `import delivered from ${JSON.stringify(join(first, "playwright.config.js"))};
      export default { ...delivered, ...${JSON.stringify({ projects, workers: 3, testDir: ".", globalSetup: join(first, "support/scratch.js") })} }`,
  });

  const results = await playwrightTest(home, { home });

  expect(defects).toHaveLength(7);
  expect(results).toHaveLength(14);
  for (const { project, status, error } of results) {
    expect(status, `${project}: ${error?.message}`).toBe(project.endsWith("broken") ? "failed" : "passed");
    if (error) expect(error.message, project).toMatch(/^Error: Expected .* but saw /);
  }
});
