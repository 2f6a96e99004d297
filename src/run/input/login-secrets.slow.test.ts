import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "../../../test/support/browser.ts";
import { score, scoring, screenshot, testing } from "../../../test/support/counter.ts";
import { connect } from "../../../test/support/mcp.ts";
import { createWorld, filesHolding, writeFiles } from "../../../test/support/world.ts";
import { call } from "../../demo/scenes.ts";

// Longer than any text that the harness quotes from a page, so it is always cut short.
const STORED = `eyJhbGciOiJIUzI1NiJ9.${"k3Vq9Xw1Lm7Tz0cu8Hk2RwPy5eNd1sXa7bJf4oQg6iK".repeat(12)}`;
const [COOKIE, ISSUED, IN_URL] = ["c00k1e-Zq8", "1ssu3d7Tz0cu8Hk2RwPy5", "url7oken9Xw1Lm7Tz0cu"];
const TELLING = [STORED.slice(21, 45), COOKIE, ISSUED, IN_URL];
const leaksIn = (text) => TELLING.filter((part) => text.includes(part));
const REPORTS = ["out.md", "out.xml", "out.html"];
const SHOWING = [{ expect: "text", target: "#who", equals: "Ann" }];

/** An app that shows its tokens, and throws them. */
async function carelessApp() {
  const app = await startApp({
    "/": `<!doctype html><html lang=en><title>App</title><p id=who></p><a href=/in>In</a><script>
      who.textContent = [document.cookie, location.search, JSON.parse(localStorage.auth ?? "{}").access_token].join(" ");
      throw new Error("Refused " + who.textContent)</script>`,
    "/in": `<button onclick='localStorage.auth = JSON.stringify({ access_token: "${ISSUED}" })'>Sign in</button>`,
  });
  onTestFinished(app.stop);
  const world = await createWorld();
  const state = {
    cookies: [{ name: "sid", value: COOKIE, domain: "localhost" }],
    origins: [{ origin: app.url, localStorage: [{ name: "auth", value: JSON.stringify({ access_token: STORED }) }] }],
  };
  const steps = [
    { do: "goto", path: "/in" },
    { do: "click", target: "button" },
  ];
  writeFiles(world.cwd, {
    "state.json": JSON.stringify(state),
    "sign-in.json": JSON.stringify({ title: "in", steps }),
    "who.json": JSON.stringify({ title: "who", steps: SHOWING }),
    "criteria.txt": "The page names the user.",
  });
  return { world, url: app.url };
}

async function saidBy(world, args) {
  const { stdout, stderr } = await world.cli([...args, ...REPORTS.flatMap((name) => ["--out", name])]);
  return [stdout + stderr, ...REPORTS.map((name) => readFileSync(join(world.cwd, name), "utf8"))];
}

test.each([
  ["check", "state.json", ["who.json"]],
  ["check", "sign-in.json", ["who.json", "--json"]],
  ["sweep", "state.json", ["--seconds", "5"]],
])("%s with %s shows no token in the terminal or any report", async (command, login, more) => {
  const { world, url } = await carelessApp();
  for (const text of await saidBy(world, [command, url, ...more, "--login", login]))
    expect([leaksIn(text), /LOGIN\\?_TOKEN\\?_auth/.test(text)], text.slice(-3000)).toEqual([[], true]);
});

test("qa keeps a login's tokens from the model, the terminal, the reports and the run's folder", async () => {
  const { world, url } = await carelessApp();
  const check = { title: "It names the user", steps: SHOWING, failsAt: 1 };
  const finding = { title: "No name", observed: "Tokens.", cause: "Unknown.", criterion: "F1.1", check };
  world.script = [testing(1, call("browser", {}), call("file_finding", finding)), scoring(1, screenshot, score())];
  writeFiles(world.cwd, { "quick.yaml": "sweepSeconds: 0" });
  const args = ["qa", url, "--criteria", "criteria.txt", "--login", "state.json", "--config", "quick.yaml"];
  const [said, sent] = [await saidBy(world, args), world.requests.map(({ text }) => text).join()];
  expect([leaksIn(said.join() + sent), TELLING.flatMap((part) => filesHolding(world.store, part))]).toEqual([[], []]);
  expect(sent).toMatch(/sid=\[LOGIN_TOKEN_sid\].*\[LOGIN_TOKEN_auth\]/);
});

test.each([
  ["the server", (url) => [[url, "--login", "state.json"], {}]],
  ["a call", (url) => [[], { app: url }]],
])("mcp masks the tokens of a login, and of a URL given to %s", async (_, naming) => {
  const { world, url } = await carelessApp();
  const [args, input] = naming(`${url}?token=${IN_URL}`);
  const { call } = await connect(world, args);
  const [{ text }, picture] = [await call("browser", input), await call("browser", { show: "screenshot" })];
  expect([leaksIn(text), text, picture.text]).toEqual([
    [],
    expect.stringContaining("token=[URL_TOKEN_token]"),
    expect.stringContaining("grey box"),
  ]);
});
