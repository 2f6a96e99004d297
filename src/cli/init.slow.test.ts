import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CRASH, page } from "../../test/support/projects.ts";
import { createWorld, writeFiles } from "../../test/support/world.ts";

const serving = (path, html) => `require("http").createServer(({ url }, response) => {
  response.writeHead(url === "${path}" ? 200 : 404, { "content-type": "text/html" }).end(${html});
}).listen(process.env.PORT);`;

test("init writes only a manifest that serves a page, keeps the start path in it, and overwrites nothing", async () => {
  const world = await createWorld();
  writeFiles(world.dir, { "server.js": serving("/admin/", JSON.stringify(page())) });
  const lost = await world.cli(["init", "app"]);
  expect(lost).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/404 at \/.*--path[\s\S]*start: node server/),
  });
  expect(readdirSync(world.dir)).toEqual(["server.js"]);

  expect((await world.cli(["init", "--path", "/admin/"], { cwd: world.dir })).exitCode).toBe(0);
  const file = join(world.dir, "whetstone-app.yaml");
  const edited = `# mine\n${readFileSync(file, "utf8")}`;
  writeFiles(world.dir, { "whetstone-app.yaml": edited });
  expect(JSON.parse((await world.cli(["init", "app", "--json"])).stdout)).toEqual({ file, written: false });
  expect(readFileSync(file, "utf8")).toBe(edited);
  expect(await world.cli(["sweep", "app"])).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(CRASH) });
});

test("a failed build falls back on the next way, and a page that lacks a setting is no crash", async () => {
  const world = await createWorld();
  const html = `process.env.MAP_KEY ? ${JSON.stringify(page())} : "<script>throw new Error('no key')</script>"`;
  writeFiles(world.cwd, {
    "app/package.json": JSON.stringify({
      scripts: { build: "echo Error: no fonts; false", start: "node server.js", dev: "node server.js" },
    }),
    "app/server.js": serving("/", html),
    "app/.env.example": "MAP_KEY=",
    "test.env": "MAP_KEY=k-1234567890",
  });
  const lacking = await world.cli(["sweep", "app"]);
  expect(lacking).toMatchObject({ exitCode: 2, stdout: "" });
  expect(lacking.stderr).toMatch(/did not start: Error: no fonts\nTrying[\s\S]*no key[\s\S]*MAP_KEY; --app-env/);
  expect((await world.cli(["init", "app", "--app-env", "test.env"])).stdout).toContain("start: npm run dev");
  expect(readFileSync(join(world.dir, "whetstone-app.yaml"), "utf8")).not.toContain("k-123");
});

test("plain pages can begin at a path", async () => {
  const world = await createWorld();
  writeFiles(world.dir, { "index.html": page("<h1>Empty</h1>"), "管理/index.html": page() });
  expect((await world.cli(["sweep", "app", "--path", "/管理/"])).stdout).toContain(CRASH);
  expect((await world.cli(["sweep", "app", "--path", "//example.com"])).stderr).toContain("--path must be a path");
});
