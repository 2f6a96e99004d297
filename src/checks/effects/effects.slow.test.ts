import sqlite from "node-sqlite3-wasm";
import { describe, expect, test } from "vitest";
import { replaySteps, sharedBrowser } from "../../../test/support/browser.ts";
import { Mask } from "../../domain/util/secrets.ts";
import { effectsText } from "../../domain/views/effects.ts";

const SECRET = "sk-live-4f9a8b7c6d5e4f3a2b1c";
const shared = sharedBrowser({ mask: new Mask({ STRIPE_SECRET_KEY: SECRET }) });
const replay = (site, steps, options) => replaySteps(shared.browser, site, steps, { recordsEffects: true, ...options });

const page = (onclick, script = "") =>
  `<p id=toast></p><button onclick="toast.textContent = 'Done'; ${onclick}">Go</button><script>${script}</script>`;
const TOAST = [
  { do: "click", target: "button", proves: true },
  { expect: "text", target: "#toast", equals: "Done" },
];

test("a result says what the proving action did, briefly and with no secret", async () => {
  const database = new sqlite.Database();
  database.exec(`CREATE TABLE "odd ""notes" (id, text); CREATE TABLE users (name); CREATE TABLE idle (x);
    INSERT INTO users VALUES ('Ann'), ('Bob')`);
  const mails = [];
  const download = "Object.assign(document.createElement('a'), { href: 'data:,1', download: 'a.csv' }).click()";
  const site = {
    "/": page(
      `localStorage.draft = 1; for (let i = 0; i < 20; i++) fetch('/read'); fetch('/notes?key=1', { method: 'POST' }).then((answer) => answer.text()); ${download}`,
    ),
    "/read": "",
    "/notes"(_, response) {
      database.exec(`INSERT INTO "odd ""notes" VALUES (1, 'Rye'); UPDATE users SET name = 'Amy' WHERE name = 'Ann'`);
      mails.push({ to: ["ann@example.com"], subject: "Welcome" });
      response
        .writeHead(201)
        .end(JSON.stringify({ apiKey: "abc", text: `${"x".repeat(120)} ${SECRET} ${"y".repeat(9000)}` }));
    },
  };
  const result = await replay(site, [...TOAST, { expect: "download" }], {
    app: { mails, query: async (sql) => database.all(sql) },
  });
  const [{ requests, database: tables, ...others }] = result.effects;

  expect(requests).toHaveLength(8);
  expect(requests[0]).toMatchObject({ method: "POST", path: "/notes", status: 201 });
  expect(requests[0].answer).toMatch(/^\{"apiKey":"…","text":"x{120} .{0,80}$/);
  expect(requests[0].answer).not.toContain("sk-live");
  expect(tables.toSorted((a, b) => a.removed - b.removed)).toEqual([
    { table: 'odd "notes', added: 1, removed: 0 },
    { table: "users", added: 1, removed: 1 },
  ]);
  expect(others).toEqual({
    step: 1,
    storage: ["localStorage draft"],
    mails: [{ to: ["ann@example.com"], subject: "Welcome" }],
    downloads: ["a.csv"],
    page: expect.arrayContaining([expect.stringMatching(/^\+.*Done/)]),
  });
  expect(effectsText(result)).toEqual([expect.stringMatching(/^Step 1: requests: POST \/notes 201, .*users \+1 -1/)]);
});

describe.concurrent("a fault during the proving action", () => {
  const broken = (onclick, script) => ({
    "/": page(onclick, script),
    "*": (_, response) => response.writeHead(500).end(),
  });
  const archive = "fetch('/archive', { method: 'POST' })";

  test.each([
    [archive, "POST /archive answered 500"],
    [`setTimeout(() => ${archive}, 600)`, "POST /archive answered 500"],
    ["null.save()", "uncaught TypeError"],
    ["Promise.reject(new Error('lost'))", "uncaught Error: lost"],
  ])("fails the check: %s", async (onclick, words) => {
    const { status, problem, effects } = await replay(broken(onclick), TOAST);
    expect({ status, ...problem }).toMatchObject({ status: "failed", cause: "app", step: 1 });
    expect(problem.message).toContain(words);
    expect(effects[0].errors).toEqual([expect.stringContaining(words)]);
  });

  test("does not where the check expects it", async () => {
    expect((await replay(broken(archive), [...TOAST, { expect: "no-errors", not: true }])).status).toBe("passed");
    const call = [
      { do: "api", path: "/archive", method: "POST", proves: true },
      { expect: "status", equals: 500 },
    ];
    expect((await replay(broken(""), call)).status).toBe("passed");
  });

  test("does not where it was going on before anyone acted", async () => {
    const site = broken("fetch('/news')", "fetch('/news')");
    expect((await replay(site, TOAST)).status).toBe("passed");
  });
});
