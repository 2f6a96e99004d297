import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { page, under } from "../../../test/support/projects.ts";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { Manifest } from "../../domain/settings/manifest.ts";
import { AppFailure } from "../../domain/util/errors.ts";
import { parseYaml } from "../../domain/util/yaml.ts";
import { firstThatStarts } from "../guessed-app.ts";
import { exportsOf } from "../service-environment.ts";
import { guessManifests, isStaticSite, workspaceAround } from "./detect.ts";
import { literal } from "./program.ts";

const pkg = (fields) => ({ "package.json": JSON.stringify(fields) });
const vite = (fields = {}) => ({
  "index.html": page('<script type="module" src="/main.ts"></script>'),
  ...pkg({ devDependencies: { vite: "8" }, ...fields }),
});
const EXPRESS = {
  ...pkg({ dependencies: { express: "5" } }),
  "server.js": 'require("express")().listen(process.env.PORT || 4000)',
};

function folderOf(files) {
  const folder = temporaryFolder();
  writeFiles(folder, files);
  return folder;
}
const manifestsOf = (files, wanted?) =>
  guessManifests(folderOf(files), wanted).map(({ manifest }) => parseYaml(manifest, Manifest, "guess"));
const webOf = (files, wanted?) => manifestsOf(files, wanted)[0].services.web;

test.for([
  [{ "package-lock.json": "{}", "bun.lockb": "" }, {}, /^npm install --no-save \|\|/],
  [{ "bun.lock": "" }, { scripts: { build: "bunx vite build" } }, /bun@1\n.*\nbun install/],
  [{ "pnpm-lock.yaml": "lockfileVersion: '6.0'" }, {}, /pnpm@8\n/],
  [{ "pnpm-lock.yaml": "lockfileVersion: '9.0'" }, { pnpm: { onlyBuiltDependencies: [] } }, /pnpm@10\n/],
  [{ "package-lock.json": "{}" }, { packageManager: "pnpm@9.1.2+sha512.abc" }, /pnpm@9\.1\.2\n/],
  [{ "yarn.lock": "# yarn lockfile v1" }, {}, / yarn@1\n/],
  [{ "yarn.lock": "__metadata:\n  version: 6\n" }, {}, /cli-dist@3\n/],
  [{}, { engines: { node: ">=14" } }, /^npm install --no-save \|\|/],
  [{ ".nvmrc": "v16.3.0\r\n" }, {}, / node@16\n/],
  [{ ".nvmrc": "16" }, { engines: { node: ">=18" } }, /^npm install --no-save \|\|/],
])("the lock file, packageManager and engines choose the tools: %j %j", ([files, fields, install]) => {
  expect(webOf({ ...vite(fields), ...files }).install).toMatch(install);
});

test("the project's own build comes first, then one with no type check, then the development server", () => {
  const guesses = manifestsOf(vite({ scripts: { build: "tsc -b && vite build --base=/shop/" } }));
  expect(
    guesses.map(({ path, services: { web } }) => [web.install.split("\n")[1], web.start.split(" --host")[0], path]),
  ).toEqual([
    ["npm run build", "vite preview --base=/shop/", "/shop/"],
    ["vite build --base=/shop/", "vite preview --base=/shop/", "/shop/"],
    [undefined, "vite --base=/shop/", "/shop/"],
  ]);
});

test.for([
  ["next", { "next.config.js": "export default { output: 'export' }" }, /sirv /],
  ["next", { "next.config.js": "export default {\n // output: 'export',\n}" }, /^next start/],
  ["astro", { "astro.config.mjs": 'import vercel from "@astrojs/vercel"' }, /^astro dev/],
  ["nuxt", { "nuxt.config.ts": "nitro: { preset: 'cloudflare' }" }, /^node \.output/],
  ["@react-router/dev", {}, /^react-router-serve build\/server/],
])("%s is started as its adapter or export allows: %j", ([name, files, start]) => {
  const dependencies = { [name]: "1", "@react-router/serve": "7" };
  expect(webOf({ ...pkg({ dependencies }), "app/page.js": "", ...files }).start).toMatch(start);
});

test("the example's settings are given, with secrets filled in and none that the project or the harness sets", () => {
  const files = {
    ...vite(),
    ".env": "VITE_OWN=1",
    ".env.example":
      "PORT=1\r\nVITE_OWN=2\r\nAUTH_SECRET=\r\nAPP_URL=http://localhost:3000\r\nKEY=your-key\r\nPRICE='$5'",
    "main.ts": "import.meta.env.VITE_NEEDED; import.meta.env.VITE_OPTIONAL ?? 1; import.meta.env.VITE_OWN",
  };
  const { env } = webOf(files);
  expect(env).toMatchObject({ AUTH_SECRET: expect.stringMatching(/.{32}/), APP_URL: "$WEB_URL", PRICE: "$$5" });
  expect([env.PORT, env.VITE_OWN]).toEqual([undefined, undefined]);
  expect(guessManifests(folderOf(files))[0].unset).toEqual(["KEY", "VITE_NEEDED"]);
});

test("a manifest's variable arrives as the text that it is, and yields to one that is given", () => {
  const read = (env, given = {}) =>
    execFileSync("bash", ["--norc", "-c", `${exportsOf({ env })}printf %s "$A"`], { env: given, encoding: "utf8" });
  const text = fc.string({ unit: fc.constantFrom(..."$`\"'\\(){}! \nAé*") });
  fc.assert(
    fc.property(text, (value) => read({ A: literal(value) }) === value),
    { seed: 1, numRuns: 40 },
  );
  expect(read({ A: "own" }, { A: "given" })).toBe("given");
  expect(read({ A: "$B/$(echo no):$A" }, { A: "a", B: "b" })).toBe("b/$(echo no):a");
});

test("a database gets its tables, and only one that the harness gives is seeded", () => {
  const scripts = { start: "node server.js", seed: "node seed.js" };
  const [prisma] = manifestsOf({
    ...EXPRESS,
    ...pkg({ scripts }),
    "prisma/schema.prisma": 'datasource db {\n provider = "postgresql"\n}',
    ".env.example": "DATABASE_URL=postgres://localhost/mine",
  });
  expect(prisma).toMatchObject({ postgres: true, services: { web: { seed: "prisma db push\nnpm run seed" } } });
  expect(prisma.services.web.env.DATABASE_URL).toBeUndefined();
  expect(webOf({ ...EXPRESS, ...pkg({ scripts, dependencies: { mongoose: "8" } }) }).seed).toBeUndefined();
});

test.for([
  [
    { "src/shop/__init__.py": "", "src/shop/web.py": "site = flask.Flask(__name__)" },
    /^shop\.web:site python -m flask run/,
  ],
  [{ "app.py": 'app = Flask("a")\nif __name__ == "__main__":\n  db.create_all()\n  app.run()' }, / python app\.py$/],
  [{ "main.py": "def create_app():\n    api = FastAPI()" }, /uvicorn main:create_app --factory/],
  [{ "my site/manage.py": "import django" }, / python 'my site\/manage\.py' runserver/],
])("a Python app is found where it is made: %j", ([files, start]) => {
  const web = webOf({ "requirements.txt": "flask\nfastapi", ...files });
  expect(`${web.env.FLASK_APP} ${web.start}`).toMatch(start);
});

test("a lock of uv's and Poetry's list are installed through the user's index", () => {
  const app = { "app.py": "from flask import Flask\napp = Flask(__name__)" };
  expect(webOf({ ...app, "pyproject.toml": "", "uv.lock": "" }).install).toMatch(
    /uv export .*--frozen.*\nuv pip install/,
  );
  const poetry = '[tool.poetry.dependencies]\npython = "^3.9"\nflask = "^3.0"';
  expect(webOf({ ...app, "pyproject.toml": poetry }).install.replaceAll("\\", "")).toMatch(
    /pip install '?flask>=3\.0,<4/,
  );
});

test("a front end and its server get the ports at which each expects the other", () => {
  const both = (front, back) =>
    manifestsOf({ ...under("client", { ...vite(), ...front }), ...under("server", { ...EXPRESS, ...back }) })[0];
  const { api, web } = both(
    { "main.ts": "fetch(import.meta.env.VITE_API_URL)" },
    { "cors.js": '"http://localhost:5173"' },
  ).services;
  expect([api.start, web.env.VITE_API_URL]).toEqual(["PORT=4000 node server.js", "http://localhost:4000"]);
  expect(web.start).toContain("--port 5173");
  expect(both({}, { "pages.js": 'express.static("../client/dist")' }).open).toBe("api");
});

test("in a workspace the app is told from its docs, and a package's folder leads to the whole", () => {
  const files = {
    ...pkg({ scripts: { dev: "turbo dev" } }),
    "pnpm-workspace.yaml": "packages: ['apps/*']",
    ...under("apps/docs", vite()),
    ...under("apps/shop", vite()),
  };
  expect(webOf(files)).toMatchObject({
    dir: "apps/shop",
    install: expect.stringContaining("(cd ../.. && pnpm install"),
  });
  expect(webOf(files, { focus: "apps/docs" }).dir).toBe("apps/docs");
  const top = folderOf({ ...files, ...under("other", vite()) });
  expect([workspaceAround(join(top, "apps/shop")), workspaceAround(join(top, "other"))]).toEqual([top, undefined]);
});

test.for([
  [{ "main.go": "" }, /Found no app[\s\S]*services:/],
  [{ "package.json": "{ broken" }, /Found no app/],
  [pkg({ main: "index.js", devDependencies: { vite: "8" } }), /Found no app/],
  [{ ...under("shop", vite()), ...under("admin", vite()) }, /several apps: admin .*, shop [\s\S]*dir: admin/],
  [{ ...vite(), "vite.config.js": '{ proxy: { "/api": "http://localhost:8080" } }' }, /localhost:8080, and no server/],
])("where there is no telling, the error has a manifest to start from: %j", ([files, message]) => {
  expect(() => manifestsOf(files)).toThrow(message);
});

test("plain pages stay plain, and a page's source does not", () => {
  const plain = { "index.html": page('<script src="app.js"></script>'), "app.js": "history.listen(draw)" };
  const tested = { ...plain, ...pkg({ scripts: { test: "vitest" }, devDependencies: { vite: "8" } }) };
  const unknown = { "index.html": page('<script src="/main.tsx"></script>') };
  expect([plain, tested, vite(), unknown].map((files) => isStaticSite(folderOf(files)))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test("nothing behind a link gets into a manifest", () => {
  const [outside, folder] = [folderOf({ ".env": "KEY=private", ...EXPRESS }), folderOf(vite())];
  symlinkSync(join(outside, ".env"), join(folder, ".env.example"));
  symlinkSync(outside, join(folder, "server"));
  expect(guessManifests(folder)[0].manifest).not.toMatch(/private|server/);
});

test("a build for a published address is made to load its own files", () => {
  const files = {
    ...vite({ scripts: { build: "vite build" } }),
    "vite.config.js": "{ base: 'https://me.example/todo/' }",
  };
  expect(manifestsOf(files)[0]).toMatchObject({
    path: "/todo/",
    services: { web: { install: expect.stringMatching(/\nvite build --base=\/todo\/$/) } },
  });
});

test("a project gets a Python that is new enough, and with no list only well-known packages", () => {
  const app = { "app.py": "import flask_sqlalchemy\nimport helpers\napp = Flask(__name__)" };
  expect(webOf(app).install).toMatch(/pip install flask flask_sqlalchemy$/);
  expect(webOf({ ...app, "pyproject.toml": '[project]\nrequires-python = ">=3.12"' }).install).toContain(
    "python3.12 -m venv",
  );
});

test("an install does not stop at a test tool's download, or at the Node that some package asks for", () => {
  const files = { ...vite(), "yarn.lock": "\ncypress@^13:\n", ".npmrc": "engine-strict=true\n" };
  expect(webOf(files).env).toMatchObject({ CYPRESS_INSTALL_BINARY: "0", npm_config_engine_strict: "false" });
  expect(Object.keys(webOf(vite()).env)).toEqual(["PATH", "BROWSER"]);
});

test("what a project runs before its build is run", () => {
  expect(webOf(vite({ scripts: { prebuild: "node icons.js", build: "vite build" } })).install).toMatch(/run build$/);
});

test("a site generator is the app only where the project's own script starts it", () => {
  const devDependencies = { vitepress: "1", express: "5" };
  expect(webOf(pkg({ devDependencies: { vitepress: "1" }, scripts: { dev: "vitepress" } })).start).toBe("npm run dev");
  const scripts = { start: "node server.js", docs: "vitepress" };
  expect(guessManifests(folderOf({ ...EXPRESS, ...pkg({ devDependencies, scripts }) }))[0].summary).toMatch(/Node/);
});

test("a native package is compiled against the headers that came with Node", () => {
  const [headers] = webOf({ ...EXPRESS, ...pkg({ dependencies: { "better-sqlite3": "11" } }) }).install.split("\n");
  const prefix = folderOf({ "include/node/node.h": "" });
  const script = `set -e; node() { echo "$NODE_PREFIX"; }\n${headers}\nprintf %s "$npm_config_nodedir"`;
  const found = (NODE_PREFIX) => execFileSync("bash", ["--norc", "-c", script], { env: { NODE_PREFIX } }).toString();
  expect([found(prefix), found(temporaryFolder())]).toEqual([prefix, ""]);
});

test("a Flask command that is named by its function makes the tables", () => {
  const app = "app = Flask(__name__)\n@app.cli.command()\n@click.option('--drop')\ndef init_db(drop): pass";
  expect(webOf({ "requirements.txt": "flask", "app.py": app }).seed).toBe("python -m flask init-db");
});

test.for([
  ["npm error path /app/node_modules/sharp", [undefined, "true", "true"]],
  ["Build failed", [undefined, undefined]],
])("install scripts are left out only after one has failed: %s", async ([log, ignored]) => {
  const tried = [];
  const install = async (manifest) => {
    tried.push(parseYaml(manifest, Manifest, "guess").services.web.env.npm_config_ignore_scripts);
    throw new AppFailure(`It exited with 1.\n${log}`);
  };
  const trying = firstThatStarts(guessManifests(folderOf(vite())), { folder: ".", install, given: [], say() {} });
  await expect(trying).rejects.toThrow(log);
  expect(tried).toEqual(ignored);
});
