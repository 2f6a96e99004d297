import { expect, test } from "vitest";
import {
  bash,
  building,
  counterFiles,
  handOver,
  happyScenes,
  MANIFEST,
  planning,
  STORY,
  saveCheck,
  specWith,
  testing,
  write,
} from "../../../test/support/counter.ts";
import { sh } from "../../../test/support/repository.ts";
import { createWorld, toolResults, writeFiles } from "../../../test/support/world.ts";
import { call } from "../../demo/scenes.ts";

/** The handover that is accepted ends the turn, so the generator reads only of those that are not. */
const refusalsOfHandovers = (world) =>
  toolResults(world.requestsOf("generator").at(-1)).filter((result) => /accepted/i.test(result));

test("an app is sent back until it starts without QA's mailbox and model, and without its seed", async () => {
  const server = (first) => write({ "server.js": `${first};\n${counterFiles()["server.js"]}` });
  const manifest = `${MANIFEST}    seed: touch "$DATA_DIR/tables"\n`;
  const world = await createWorld([
    building(
      1,
      write({ ...counterFiles(), "whetstone-app.yaml": manifest, Dockerfile: "EXPOSE 8000\nVOLUME /data" }),
      ...[server("new URL(process.env.SMTP_URL)"), handOver()],
      ...[server("process.env.ANTHROPIC_API_KEY.trim()"), handOver()],
      ...[server('require("fs").statSync(process.env.DATA_DIR + "/tables")'), handOver()],
      ...[server(""), handOver()],
    ),
    ...happyScenes,
  ]);
  const { summary } = await world.build({ rounds: 1 });
  expect(refusalsOfHandovers(world)).toEqual([
    expect.stringMatching(/not under `node start.mjs`.*Invalid URL/s),
    expect.stringMatching(/not under `node start.mjs`.*ANTHROPIC_API_KEY.trim/s),
    expect.stringMatching(/only after its seed.*ENOENT/s),
  ]);
  expect(summary.outcome, summary.reason).toBe("passed");
  expect(await sh(world, "cat README.md")).toMatch(/## Deploy it.*-p 8000:8000 -v \S+:\/data/s);
});

/** An address book in SQLite, with a card for each person as a file. `start` runs first, on each start. */
const addressBook = ({ start = "", table = "people", names = "name", add = "(name) VALUES (?)", more = "" } = {}) => ({
  "whetstone-app.yaml": `services:\n  web:\n    seed: python3 app.py seed\n    start: python3 app.py\n`,
  "app.py": `import os, sqlite3, sys, urllib.parse
from http.server import *
os.chdir(os.environ["DATA_DIR"])
db = sqlite3.connect("app.db", isolation_level=None, check_same_thread=False)
db.execute("CREATE TABLE IF NOT EXISTS people (id INTEGER PRIMARY KEY, name TEXT${more})")
columns = [row[1] for row in db.execute("PRAGMA table_info(people)")]
${start}
def add(name):
    db.execute("INSERT INTO ${table} ${add}", (name,))
    open(name + ".card", "wb").write(b"\\0" + name.encode())
if sys.argv[1:]: sys.exit(add("Sam Sample"))
class Page(BaseHTTPRequestHandler):
    def do_POST(self):
        add(urllib.parse.parse_qs(self.rfile.read(int(self.headers["content-length"])).decode())["name"][0])
        self.send_response(303); self.send_header("location", "/"); self.end_headers()
    def do_GET(self):
        rows = "".join("<li>%s</li>" % row for row in db.execute("SELECT ${names} FROM ${table}"))
        self.send_response(200); self.send_header("content-type", "text/html"); self.end_headers()
        self.wfile.write(("<!doctype html><form method=post><input name=name aria-label=Name><button>Add</button></form><ul>" + rows).encode())
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Page).serve_forever()`,
});
const adding = (name) => [
  { do: "fill", target: "label=Name", value: name },
  { do: "click", target: 'role=button[name="Add"]', proves: true },
  { expect: "present", target: `row=${name}` },
];
const splitting = (copy) =>
  addressBook({
    start: `if "name" in columns: db.executescript("""ALTER TABLE people ADD first; ALTER TABLE people ADD last; ${copy};
      ALTER TABLE people DROP name""")`,
    names: "first || ' ' || last",
    add: "(first, last) VALUES (substr(?1, 1, instr(?1, ' ') - 1), substr(?1, instr(?1, ' ') + 1))",
  });
const COPY =
  "UPDATE people SET first = substr(name, 1, instr(name, ' ') - 1), last = substr(name, instr(name, ' ') + 1)";

/** What the app shows when its owner starts it, after they have added `name`, if any. */
const asOwner = (world, name = "") =>
  sh(
    world,
    `mkfifo ../out; node start.mjs > ../out & url=$(grep -om1 'http[^ ]*' ../out); rm ../out
    node -e 'const [, url, name] = process.argv
      fetch(url, name ? { method: "POST", body: "name=" + name } : {}).then((page) => page.text()).then(console.log)' $url '${name}'
    kill $!; wait`,
  );

test("a follow-up that would lose data is told what it loses, and one that changes the schema leaves the data whole", async () => {
  const world = await createWorld([
    building(1, write(addressBook()), bash("git add -A; git commit -qm Start"), handOver()),
    testing(1, saveCheck(adding("Ada Lovelace"))),
    ...happyScenes,
  ]);
  expect((await world.build({ rounds: 1 })).summary.outcome).toBe("passed");
  await asOwner(world, "Real Person");

  const attempts = [
    [
      splitting("UPDATE people SET first = '', last = ''"),
      /gone:\n- app.db: people.name: "Sam Sample", "Ada Lovelace"/,
    ],
    [addressBook({ more: ", city TEXT" }), /that one lacks them: app.db: people.city/],
    [addressBook({ start: 'os.system("rm -f Ada*.card")' }), /gone:\n- Ada Lovelace.card/],
    [
      addressBook({ start: 'db.execute("CREATE TABLE IF NOT EXISTS members (name)")', table: "members" }),
      /not where the earlier version did:\n- app.db: people.name: "Ada Lovelace"/,
    ],
  ];
  world.script = [
    building(1, ...attempts.flatMap(([files]) => [write(files), handOver()]), write(splitting(COPY)), handOver()),
    testing(1, saveCheck(adding("Grace Hopper"))),
    ...happyScenes,
  ];
  const { summary, history } = await world.build({ rounds: 1 }, { brief: "first and last names" });
  expect(refusalsOfHandovers(world)).toEqual(attempts.map(([, verdict]) => expect.stringMatching(verdict)));
  expect(summary.outcome, summary.reason).toBe("passed");
  expect(world.requests.filter(({ text }) => text.includes("Real Person"))).toEqual([]);

  await sh(world, `git merge -q ${history.branch}`);
  expect(await sh(world, "cat app.py")).toContain("DROP name");
  expect(await asOwner(world)).toContain("<li>Sam Sample</li><li>Real Person</li>");
});

test("a change that drops a column of PostgreSQL does not pass, though it may drop what the planner gives up", async () => {
  const manifest = (install) => `${MANIFEST}    install: psql "$DATABASE_URL" -c "${install}"
    seed: psql "$DATABASE_URL" -f seed.sql\npostgres: true\n`;
  const world = await createWorld([
    planning(call("submit_spec", { ...specWith(STORY), discards: ["people.phone"] })),
    building(
      1,
      write({
        "whetstone-app.yaml": manifest(
          "CREATE TABLE IF NOT EXISTS people (); ALTER TABLE people ADD IF NOT EXISTS x int, DROP IF EXISTS phone, DROP IF EXISTS city",
        ),
        "seed.sql": "",
      }),
      ...Array(5).fill(handOver()),
    ),
    ...happyScenes,
  ]);
  writeFiles(world.dir, {
    ...counterFiles(),
    "whetstone-app.yaml": manifest("CREATE TABLE IF NOT EXISTS people (phone text, city text)"),
    "seed.sql": "INSERT INTO people VALUES ('ring Ada', 'Kyoto')",
  });
  await sh(world, "git init -q; git add -A; git commit -qm Start");
  const { summary } = await world.build({ rounds: 1 });
  expect(refusalsOfHandovers(world)[0]).toMatch(/gone:\n- people.city: "Kyoto"\n\n/);
  expect(summary).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining("does not keep its earlier data"),
  });
});

test("a change must go on showing what the earlier version kept in the browser", async () => {
  const page = (read, key) => ({
    "index.html": `<!doctype html><form onsubmit="localStorage.${key} = JSON.stringify([this.n.value])">
      <input name=n aria-label=Name><button>Add</button></form>
      <ul><li id=first></ul><script>first.textContent = JSON.parse(${read} ?? "[]")[0] ?? "Nobody"</script>`,
  });
  const world = await createWorld([
    building(1, write({ ...counterFiles(), ...page("localStorage.old", "old") }), handOver()),
    testing(1, saveCheck(adding(`Ada \${unique}`))),
    ...happyScenes,
  ]);
  await world.build({ rounds: 1 });
  world.script = [
    building(
      1,
      ...[write(page("localStorage.new", "new")), handOver()],
      ...[write(page("localStorage.new ?? localStorage.old", "new")), handOver()],
    ),
    ...happyScenes,
  ];
  const { summary } = await world.build({ rounds: 1, parts: { evaluator: false } }, { brief: "a new key" });
  expect(summary.outcome, summary.reason).toBe("built");
  expect(refusalsOfHandovers(world)).toEqual([expect.stringMatching(/the browser's storage.*"Ada /)]);
});
