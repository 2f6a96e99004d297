import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { request } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { FAILED, PASSED, recordRun, round, SPEC, savedCheck } from "../../test/support/recorded-run.ts";
import { writeFiles } from "../../test/support/world.ts";
import { readRun } from "../run/store/state.ts";
import { serveDashboard } from "./dashboard.ts";

async function served(...events) {
  const run = recordRun([{ type: "spec-written", spec: SPEC }, ...round(1, PASSED, savedCheck(1)), ...events]);
  const dashboard = await serveDashboard({ env: run.env, cwd: run.store }, { resume: async () => {} });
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
  return { ...run, dashboard, origin, port, token, ask, act };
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
    [{ do: "mark", mark: { ...MARK, reason: " " } }, "mark.reason"],
    [{ do: "steer", note: " " }, "The note is empty"],
    [{ do: "steer", note: "x".repeat(300_000) }, "over the limit"],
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
