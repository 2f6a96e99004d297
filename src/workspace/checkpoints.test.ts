import { chmodSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import which from "which";
import { createWorld, temporaryFolder, writeFiles } from "../../test/support/world.ts";
import { foldersIn, install } from "../app/installation.ts";
import { Mask } from "../domain/util/secrets.ts";
import { openSandbox } from "../sandbox/sandbox.ts";
import { Checkpoints } from "./checkpoints.ts";

async function checkpointsOf(files, keeping) {
  const folder = temporaryFolder();
  writeFiles(folder, files);
  const read = (name) => readFileSync(join(folder, name), "utf8");
  return { folder, read, checkpoints: await Checkpoints.open(which.sync("git"), temporaryFolder(), folder, keeping) };
}

test("a checkpoint holds odd names and bytes as they are, and no dependencies, data or ignored files", async () => {
  const kept = {
    ".gitattributes": "* text eol=lf ident",
    ".gitignore": "dist/",
    ":odd 名\n.txt": "a\r\n$Id$",
    "run.sh": "x",
    "sub/.gitignore": "*.log",
  };
  const left = {
    "dist/a.js": "",
    "sub/x.log": "",
    "web/node_modules/a/i.js": "",
    "env/pyvenv.cfg": "",
    ".data/app.db": "",
  };
  const { folder, checkpoints } = await checkpointsOf({ ...kept, ...left });
  chmodSync(join(folder, "run.sh"), 0o755);
  const id = await checkpoints.save();
  expect(await checkpoints.filesIn(id)).toEqual(Object.keys(kept));
  expect(await checkpoints.save()).toBe(id);

  const copy = temporaryFolder();
  await checkpoints.extract(id, copy);
  expect([readFileSync(join(copy, ":odd 名\n.txt"), "utf8"), statSync(join(copy, "run.sh")).mode & 0o100]).toEqual([
    "a\r\n$Id$",
    0o100,
  ]);
});

test("a restore first saves every file that it replaces, ignored ones included", async () => {
  const { folder, read, checkpoints } = await checkpointsOf({
    ".gitignore": "dist/",
    "dist/a.js": "stays",
    "config.json": "old",
    out: "a file then",
  });
  const old = await checkpoints.save();
  rmSync(join(folder, "out"));
  writeFiles(folder, {
    ".gitignore": "config.json\nout/\n*.log\ndist/",
    "config.json": "mine",
    "out/report.txt": "mine too",
    "debug.log": "would no longer be ignored",
  });

  const replaced = await checkpoints.restore(old);
  expect([read("config.json"), read("out"), read("dist/a.js")]).toEqual(["old", "a file then", "stays"]);
  expect(await checkpoints.save()).toBe(old);
  await checkpoints.restore(replaced);
  expect([read("config.json"), read("out/report.txt"), read("debug.log")]).toEqual([
    "mine",
    "mine too",
    "would no longer be ignored",
  ]);
});

test("a secret is masked in a checkpoint, and comes back whole with what was set aside or with its own round", async () => {
  const key = "AIza0123456789abcdef";
  const mask = new Mask({ MAPS_KEY: key });
  const { folder, read, checkpoints } = await checkpointsOf({ "config.js": "none" }, { mask });
  const first = await checkpoints.save();
  writeFiles(folder, { "config.js": `key = "${key}"` });
  const second = await checkpoints.save();
  const copy = temporaryFolder();
  await checkpoints.extract(second, copy);
  expect(readFileSync(join(copy, "config.js"), "utf8")).toBe('key = "[MAPS_KEY]"');

  const replaced = await checkpoints.restore(first);
  await checkpoints.restore(replaced, { isExact: true });
  expect(read("config.js")).toBe(`key = "${key}"`);
  await checkpoints.restore(first);
  await checkpoints.restore(second);
  expect(read("config.js")).toBe(`key = "${key}"`);
});

test("the user's data is neither saved nor restored, and checkpoints hold what was there before it", async () => {
  const userData = { paths: [] };
  const files = { "app.db": "sample", uploads: "a file then", "page.html": "one" };
  const { folder, read, checkpoints } = await checkpointsOf(files, { userData: () => userData });
  const first = await checkpoints.save();
  rmSync(join(folder, "uploads"));
  const second = await checkpoints.save();
  Object.assign(userData, { paths: ["app.db", "uploads/mine"], asIn: second });
  writeFiles(folder, { "app.db": "real", "uploads/mine/a.png": "real too" });
  expect(await checkpoints.save()).toBe(second);
  await checkpoints.restore(first);
  expect([read("app.db"), read("uploads/mine/a.png")]).toEqual(["real", "real too"]);
});

test("services find each other, instances share no data, SQL only reads, and a reset brings back the seed", async () => {
  const { root, env } = await createWorld();
  const folder = join(root, "installed");
  writeFiles(foldersIn(folder).code, {
    "whetstone-app.yaml": `services:
  data-api:
    dir: back
    install: echo once >> installs
    seed: python3 -c "import os,sqlite3; sqlite3.connect(os.environ['DATA_DIR']+'/app.db').executescript('create table t(n); insert into t values (0)')"
    start: python3 api.py
  web:
    start: node web.js
database: app.db`,
    "back/api.py": `import http.server, os, sqlite3
db = sqlite3.connect(os.environ["DATA_DIR"] + "/app.db", isolation_level=None)
db.execute("pragma journal_mode=wal")
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/add": db.execute("update t set n = n + 1")
        self.send_response(200); self.end_headers(); self.wfile.write(open("installs", "rb").read())
http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()`,
    "web.js":
      'require("http").createServer(async ({ url }, out) => out.end(await (await fetch(process.env.DATA_API_URL + url)).text())).listen(process.env.PORT)',
  });
  const sandbox = await openSandbox({ enabled: true, userEnvironment: env, secret: [] });
  const source = await install(
    { sandbox, cache: join(root, "cache"), environment: {}, signal: new AbortController().signal },
    folder,
    2,
  );
  const [one, other] = await Promise.all([source.launch(), source.launch()]);
  onTestFinished(async () => void (await Promise.all([one.stop(), other.stop()])));
  const count = async (app) => (await app.query("select n from t"))[0].n;

  expect(await (await fetch(`${one.url}/add`)).text()).toBe("once\n");
  expect([await count(one), await count(other)]).toEqual([1, 0]);
  await expect(one.query("update t set n = 9")).rejects.toThrow("readonly");
  await one.restart();
  expect(await count(one)).toBe(1);
  await one.reset();
  expect(await count(one)).toBe(0);

  // The next instances take over a stopped one's folder, once, and nothing that it wrote.
  await fetch(`${one.url}/add`);
  await Promise.all([one.stop(), one.stop()]);
  const later = await Promise.all([source.launch(), source.launch()]);
  onTestFinished(async () => void (await Promise.all(later.map((app) => app.stop()))));
  await fetch(`${later[1].url}/add`);
  expect(await Promise.all(later.map(count))).toEqual([0, 1]);
  expect(readdirSync(folder).filter((name) => name.startsWith("instance-"))).toHaveLength(3);
});
