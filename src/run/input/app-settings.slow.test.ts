import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { bash, building, counterFiles, handOver, happyScenes, write } from "../../../test/support/counter.ts";
import { createWorld, filesHolding, toolResults, writeFiles } from "../../../test/support/world.ts";
import { call } from "../../demo/scenes.ts";

// Signs people up by a mailed link, and keeps one private diary entry for each.
const diary = (guardsEntries) => `import http.server, os, secrets, smtplib
from email.message import EmailMessage
from urllib.parse import parse_qs
tokens, entries = {"saved-login-0123456789": "saved@example.com"}, []
class Handler(http.server.BaseHTTPRequestHandler):
    def reply(self, html, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content_Type": "text/html", **headers}.items(): self.send_header(name.replace("_", "-"), value)
        self.end_headers(); self.wfile.write(html.encode())
    def user(self): return tokens.get(self.headers.get("Cookie", "").removeprefix("token="))
    def do_GET(self):
        if self.path.startswith("/confirm/"): return self.reply("", 303, Location="/", Set_Cookie="token=" + self.path[9:] + "; Path=/")
        if not self.user(): return self.reply("<form method=post><input name=email aria-label=Email><button>Sign up</button></form>")
        if self.path.startswith("/entries/"):
            owner, text = entries[int(self.path[9:])]
            return self.reply("<p>Not yours", 403) if ${guardsEntries} and owner != self.user() else self.reply("<p>" + text)
        self.reply("<h1>" + self.user() + "</h1><form method=post><input name=entry aria-label=Entry><button>Save</button></form>")
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if "entry" in form:
            entries.append((self.user(), form["entry"][0]))
            return self.reply("", 303, Location="/entries/%d" % (len(entries) - 1))
        token, mail = secrets.token_hex(40), EmailMessage()
        tokens[token] = mail["To"] = form["email"][0]
        mail["From"], mail["Subject"] = "diary@example.com", "Confirm your café diary"
        mail.set_content("Bienvenue au café. See https://example.com/help, or open %s/confirm/%s." % (os.environ["WEB_URL"], token), cte="quoted-printable")
        with smtplib.SMTP(os.environ["SMTP_HOST"], int(os.environ["SMTP_PORT"]), "localhost") as smtp: smtp.send_message(mail)
        self.reply("<p>Check your mail")
http.server.ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()`;

const signUp = (to) => [
  { do: "fill", target: "label=Email", value: to },
  { do: "click", target: "role=button" },
  { expect: "mail", to, subject: "café", contains: "Bienvenue" },
  { do: "mail", to },
  { expect: "text", target: "h1", equals: to },
];

async function diaryWorld(guardsEntries, files) {
  const world = await createWorld();
  writeFiles(world.dir, {
    "whetstone-app.yaml": "services: { web: { start: python3 diary.py } }",
    "diary.py": diary(guardsEntries),
  });
  writeFiles(
    world.cwd,
    Object.fromEntries(Object.entries(files).map(([name, value]) => [name, JSON.stringify(value)])),
  );
  return world;
}

test.each([
  ["True", "passed"],
  ["False", "Not yours"],
])(
  "two users sign up by mailed links, and a check proves that one cannot read the other's entry (guarded: %s)",
  async (guards, outcome) => {
    const steps = [
      ...signUp("ann@example.com"),
      { do: "fill", target: "label=Entry", value: "Dear diary" },
      { do: "click", target: "role=button", proves: true },
      { expect: "text", contains: "Dear diary" },
      { do: "user", name: "second" },
      ...signUp("bob@example.com"),
      { do: "goto", path: "/entries/0" },
      { expect: "text", equals: "Not yours" },
    ];
    const world = await diaryWorld(guards, { "private.json": { title: "private", steps } });
    const { exitCode, stdout } = await world.cli(["check", "app", "private.json"]);
    expect([exitCode, stdout]).toEqual([guards === "True" ? 0 : 1, expect.stringContaining(outcome)]);
  },
);

test.each([
  ["ann@example.com", { title: "sign up", steps: signUp("ann@example.com") }],
  [
    "saved@example.com",
    { cookies: [{ name: "token", value: "saved-login-0123456789", domain: "127.0.0.1" }], origins: [] },
  ],
])("--login signs the first user in as %s, and no other", async (name, login) => {
  const steps = [
    { expect: "text", target: "h1", equals: name },
    { do: "user", name: "second" },
    { expect: "present", target: "label=Email" },
  ];
  const world = await diaryWorld("True", { "login.json": login, "who.json": { title: "who", steps } });
  expect((await world.cli(["check", "app", "who.json", "--login", "login.json"])).stdout).toContain(
    "1 of 1 check passed",
  );
});

test("the app gets its secrets, and no request, log, transcript, checkpoint or commit does", async () => {
  const secret = "sk_live_4eC39HqLyjWD";
  const keyLine = "u8Hk/2RwPy5eNd1sXa7bJf4oQg6iKt0vMl3ZrEn9WcYh8UpD2xGs5BjA+1Fq7Ow4";
  const more = `SIGNING_KEY="-----BEGIN KEY-----\n${keyLine}\n-----END KEY-----"
    DB_PASSWORD=SunFlowerQz\nADMIN_PASSCODE=48151623\nLOGIN_PASS=Contraseña-2027!`;
  const files = counterFiles();
  const leaky = `console.log("key", process.env.STRIPE, process.env.MODE, process.env.DATABASE_URL);
    require("fs").writeFileSync("debug.txt", "key " + process.env.STRIPE);
    const { SIGNING_KEY, DB_PASSWORD, ADMIN_PASSCODE, LOGIN_PASS } = process.env;
    console.log({ SIGNING_KEY }, DB_PASSWORD, ADMIN_PASSCODE);
    require("fs").writeFileSync("more.txt", [DB_PASSWORD, ADMIN_PASSCODE, LOGIN_PASS].join()); ${files["server.js"]}`;
  const world = await createWorld([
    building(
      1,
      write({ ...files, "server.js": leaky }),
      call("app", { action: "start" }),
      call("app", { action: "logs" }),
      bash("cat debug.txt; env; git add -A; git commit -qm Work"),
      handOver(),
    ),
    ...happyScenes,
  ]);
  writeFiles(world.cwd, {
    "app.env": `\uFEFF# Payments\r\n  \r\nexport STRIPE="${secret}"\r\nMODE=production\r\nDATABASE_URL=postgres://me:hunter2hunter2@db/live\r\n${more}`,
  });
  const { summary, history } = await world.build({ appEnv: join(world.cwd, "app.env") });
  expect(summary.outcome).toBe("passed");
  const [, , logs, shell] = toolResults(world.requestsOf("generator").at(-1));
  expect([logs, shell]).toEqual([
    expect.stringContaining("key [STRIPE] production undefined"),
    expect.stringMatching(/^key \[STRIPE\]/),
  ]);
  expect(shell).not.toContain("STRIPE=");
  const commits = (await execa("git", ["log", "-p"], { cwd: world.dir, env: world.env, extendEnv: false })).stdout;
  for (const each of [secret, keyLine, "SunFlowerQz", "48151623", "Contraseña-2027!"]) {
    const sent = world.requests.filter(({ text }) => text.includes(each));
    expect([sent.length, filesHolding(world.store, each), commits.includes(each)], each).toEqual([0, [], false]);
  }
  const git = { env: { GIT_DIR: join(world.runDir(), "checkpoints"), PATH: world.env.PATH }, extendEnv: false };
  expect((await execa("git", ["show", `${history.lastSeen.checkpoint}:debug.txt`], git)).stdout).toBe("key [STRIPE]");
  const shown = "[DB_PASSWORD],[ADMIN_PASSCODE],[LOGIN_PASS]";
  expect((await execa("git", ["show", `${history.lastSeen.checkpoint}:more.txt`], git)).stdout).toBe(shown);
  expect([readFileSync(join(world.dir, "debug.txt"), "utf8"), commits]).toEqual([
    `key ${secret}`,
    expect.stringContaining(shown),
  ]);
});
