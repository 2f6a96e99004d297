import { appendFileSync, existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { request } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { specWith } from "../../test/support/counter.ts";
import { FAILED, PASSED, recordRun, round, SPEC, savedCheck } from "../../test/support/recorded-run.ts";
import { writeFiles } from "../../test/support/world.ts";
import { Settings } from "../domain/settings/settings.ts";
import { readRun } from "../run/store/state.ts";
import { serveDashboard } from "./dashboard.ts";

async function served(...events) {
  const run = recordRun([{ type: "spec-written", spec: SPEC }, ...round(1, PASSED, savedCheck(1)), ...events]);
  const commands = [];
  const detach = async (args, stdin) => `run-${commands.push([...args, stdin]) + 1}`;
  const dashboard = await serveDashboard({ env: run.env, cwd: run.store }, { detach });
  onTestFinished(dashboard.close);
  const { origin, searchParams, port } = new URL(dashboard.url);
  const token = searchParams.get("token");
  async function ask(path, { headers, ...options } = {}) {
    const answer = await request(origin + path, {
      headers: { authorization: `Bearer ${token}`, ...headers },
      ...options,
    });
    return { status: answer.statusCode, headers: answer.headers, text: await answer.body.text() };
  }
  const act = (action, headers) =>
    ask("/api/runs/run-1/actions", { method: "POST", body: JSON.stringify(action), headers });
  return { ...run, dashboard, origin, port, token, ask, act, commands };
}

const NOTE = { do: "steer", note: "Make it red." };
const MARK = { about: "verdict", round: 1, criterion: "F1.1", shouldPass: false, reason: "It adds two on a phone." };
const NO_HEADER = { authorization: undefined };

test("nothing is shown or done without the token, under another name, or for another page", async () => {
  const { ask, act, token, origin, port, runDir } = await served();
  for (const path of ["/", "/api/runs", "/api/runs/run-1", "/api/runs/run-1/pictures/a.jpg", "/?token=guess"]) {
    expect((await ask(path, { headers: NO_HEADER })).status, path).toBe(401);
  }
  const page = await ask(`/?token=${token}`, { headers: NO_HEADER });
  expect(page).toMatchObject({ status: 200, headers: { "referrer-policy": "no-referrer", "x-frame-options": "DENY" } });
  expect(page.headers["set-cookie"]).toBeUndefined();
  expect((await ask("/api/runs", { headers: { host: `rebound.example:${port}` } })).status).toBe(403);

  for (const other of ["http://127.0.0.1:1", `http://localhost:${port}`, "null"])
    expect((await act(NOTE, { origin: other })).status).toBe(403);
  const byLink = { method: "POST", body: JSON.stringify(NOTE), headers: NO_HEADER };
  expect((await ask(`/api/runs/run-1/actions?token=${token}`, byLink)).status).toBe(401);
  expect(readRun(runDir).history.notes).toEqual([]);
  expect((await act(NOTE, { origin })).status).toBe(200);
  expect(readRun(runDir).history.notes).toMatchObject([{ text: NOTE.note }]);
});

test("a build starts only behind the guard, and its form reaches no other setting", async () => {
  const { ask, token, commands } = await served();
  const build = {
    brief: "--no-sandbox",
    dir: "--on-end=x",
    stack: "static",
    mode: "solo",
    budget: 5,
    reviewPlan: true,
  };
  const start = (body, headers, path = "/api/runs") =>
    ask(path, { method: "POST", body: JSON.stringify(body), headers });
  expect((await start(build, { origin: "http://127.0.0.1:1" })).status).toBe(403);
  expect((await start(build, NO_HEADER, `/api/runs?token=${token}`)).status).toBe(401);
  for (const more of [{ sandbox: false }, { onEnd: "x" }, { config: "x.yaml" }, { stack: "./mine" }, { brief: " " }])
    expect((await start({ ...build, ...more })).status, JSON.stringify(more)).toBe(400);
  expect(commands).toEqual([]);

  expect((await start(build)).text).toBe('{"run":"run-2"}');
  const flags = ["--review-plan", "--brief=-", "--budget=5", "--dir=--on-end=x", "--stack=static", "--mode=solo"];
  expect(commands).toEqual([["build", ...flags, "--no-sandbox"]]);
});

test("a follow-up keeps the hosts that its app was allowed, and nothing else of the earlier run", async () => {
  const settings = Settings.parse({ allowHosts: ["example.com"], sandbox: false, onEnd: "x" });
  const ended = { type: "run-ended", outcome: "passed", reason: "Done." };
  const { act, commands, store } = await served({ type: "settings-changed", settings }, ended);
  await act({ do: "follow-up", brief: "More.", budget: 5, reviewPlan: false });
  const flags = ["--no-review-plan", "--brief=-", "--budget=5", `--dir=${store}/app`, "--allow-host=example.com"];
  expect(commands).toEqual([["build", ...flags, "More."]]);
});

test("a spec is not saved over what the user has changed in its file", async () => {
  const { ask, act, runDir } = await served({
    type: "settings-changed",
    settings: Settings.parse({ reviewPlan: true }),
  });
  const save = (spec) => writeFiles(runDir, { "spec.yaml": JSON.stringify(spec) });
  const read = async () => JSON.parse((await ask("/api/runs/run-1/plan/spec")).text);
  save(specWith("It counts."));
  const stale = await read();
  save(specWith("It counts by hand."));
  utimesSync(join(runDir, "spec.yaml"), 1, 1);
  expect((await act({ do: "save-plan", ...stale })).text).toContain("has changed since");
  expect((await read()).spec.features[0].stories).toMatchObject([{ text: "It counts by hand." }]);
  expect((await act({ do: "save-plan", ...stale, stamp: (await read()).stamp })).status).toBe(200);
  expect((await read()).spec).toEqual(stale.spec);
});

test("a name leads only to a run's own pictures, documents and transcripts", async () => {
  const { ask, runDir } = await served();
  writeFiles(runDir, { "pictures/a.jpg": "picture", "pictures/b.svg": "<svg/>", "above.jpg": "", "above.md": "" });
  expect(await ask("/api/runs/run-1/pictures/a.jpg")).toMatchObject({
    text: "picture",
    headers: { "content-type": "image/jpeg" },
  });
  const paths = [
    "pictures/b.svg",
    "pictures/..%2Fabove.jpg",
    "transcript/..%2Fjournal",
    "document/..%2Fabove",
    "file/--help",
    "constructor/x",
  ];
  for (const path of paths) expect((await ask(`/api/runs/run-1/${path}`)).status, path).toBe(404);
  expect((await ask("/api/runs/..%2Fruns%2Frun-1")).status).toBe(404);
});

test("a run is sent again only when it has changed, and half a line is waited for", async () => {
  const { ask, add, runDir } = await served();
  const { version } = JSON.parse((await ask("/api/runs/run-1")).text);
  expect((await ask(`/api/runs/run-1?unless=${version}`)).status).toBe(204);
  add(...round(2, FAILED));
  appendFileSync(join(runDir, "journal.jsonl"), '{"type":"noted","at":1,');
  const { run } = JSON.parse((await ask(`/api/runs/run-1?unless=${version}`)).text);
  expect(run.overview.summary).toEqual(readRun(runDir).summary);
  expect(run.features[0].rows[0].cells).toEqual(["proved", "regressed"]);
  appendFileSync(join(runDir, "journal.jsonl"), '"id":"n","text":"Hello"}\n');
  expect(JSON.parse((await ask("/api/runs/run-1")).text).run.notes).toMatchObject([{ text: "Hello" }]);
});

test("a finished run takes a mark, which changes no verdict and reaches its report", async () => {
  const { act, runDir, dashboard } = await served({ type: "run-ended", outcome: "passed", reason: "Done." });
  const { summary } = readRun(runDir);
  expect((await act({ do: "mark", mark: MARK })).status).toBe(200);
  expect([...readRun(runDir).history.marks.values()]).toEqual([MARK]);
  expect(readRun(runDir).summary).toEqual(summary);
  await dashboard.close();
  expect(existsSync(join(runDir, "report.html"))).toBe(true);
});

test("a bad action is refused with its cause, and nothing is recorded", async () => {
  const { act, runDir } = await served();
  const before = readRun(runDir).history;
  const refusals = [
    [{ do: "mark", mark: { ...MARK, round: 2 } }, "Round 2 has not been tested"],
    [{ do: "mark", mark: { ...MARK, criterion: "F9.9" } }, 'no criterion "F9.9"'],
    [
      { do: "mark", mark: { about: "score", round: 1, dimension: "depth", score: 3, reason: "Thin." } },
      'no score for "depth"',
    ],
    [{ do: "mark", mark: { ...MARK, reason: " " } }, "The reason is empty"],
    [{ do: "steer", note: " " }, "The note is empty"],
    [{ do: "steer", note: "x".repeat(300_000) }, "over the limit"],
    [{ do: "steer", note: "x".repeat(3_000_000) }, "over the limit"],
    [{ do: "unwaive", criterion: "F1.1" }, "is not waived"],
    [{ do: "unmark", subject: "1/verdict/F1.1" }, "no such mark"],
    [{ do: "follow-up", brief: "More.", budget: 5, reviewPlan: false }, "has not ended"],
    [{ do: "restart", round: 1 }, "is not open"],
    [{ do: "walk", check: "C9" }, "no check C9"],
    [{ do: "open", round: 7 }, "no app in round 7"],
    [{ do: "prune" }, "do:"],
  ];
  for (const [action, cause] of refusals) {
    expect(await act(action)).toMatchObject({
      status: expect.toBeOneOf([400, 413]),
      text: expect.stringContaining(cause),
    });
  }
  expect(readRun(runDir).history).toEqual(before);
});

test("a damaged journal is named, and hides no other run; a port in use is named too", async () => {
  const { ask, store, env, port } = await served();
  appendFileSync(join(recordRun([], { store, id: "run-2" }).runDir, "journal.jsonl"), "nonsense\n");
  expect(JSON.parse((await ask("/api/runs")).text)).toMatchObject([
    { run: "run-2", damage: expect.stringContaining("journal.jsonl:2 is damaged") },
    { summary: { run: "run-1" } },
  ]);
  await expect(serveDashboard({ env, cwd: store }, { port: Number(port) })).rejects.toThrow(`cannot use port ${port}`);
});
