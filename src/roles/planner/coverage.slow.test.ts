import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import {
  building,
  counterFiles,
  countingSteps,
  handOver,
  happyScenes,
  planning,
  STORY,
  specWith,
  testing,
  write,
} from "../../../test/support/counter.ts";
import { readJunit } from "../../../test/support/report-readers.ts";
import { createWorld, reject, toolResults, writeFiles } from "../../../test/support/world.ts";
import { call, nextTurn } from "../../demo/scenes.ts";
import { criteriaOf } from "../../domain/spec/spec.ts";
import { readRun } from "../../run/store/state.ts";

const requirement = (number, more = "") => `- REQ-${number}: the counter shall obey rule ${number}${more}.`;
const documentOf = (count, more) =>
  Array.from({ length: count }, (_, index) => requirement(index + 1, more)).join("\n");
const asJson = (text) => JSON.stringify(text).slice(1, -1);
const covering = (portion, ...turns) => ({
  role: "planner",
  cue: new RegExp(`^# Cover the brief, portion ${portion} `, "m"),
  turns,
});
const numbersIn = (conversation) => [...new Set(conversation.match(/\d+(?=\] - REQ)/g))].map(Number);
const addingAll = (conversation) =>
  call("account_for_passages", {
    add: numbersIn(conversation).map((number) => ({ feature: "Rules", text: `Story ${number}`, passages: [number] })),
  });

test("no requirement of a 200 KB document is dropped, by a planner that summarises, shirks or is cut off", async () => {
  const brief = documentOf(420, ", and do so with care".repeat(21));
  expect(Buffer.byteLength(brief)).toBeGreaterThan(200_000);
  const summarising = (conversation) =>
    call("account_for_passages", { covered: [{ story: "F1.1", passages: numbersIn(conversation) }] });
  const shirking = (conversation) => call("account_for_passages", { background: numbersIn(conversation) });
  const scenes = [covering(1, summarising, shirking), covering("\\d+", addingAll), ...happyScenes];
  const world = await createWorld((request, response) =>
    JSON.stringify(request.body).includes("portion 3 of")
      ? reject(response, 402, "No credit")
      : nextTurn(scenes, request),
  );
  const parts = { evaluator: false };
  expect((await world.build({ parts }, { brief })).summary.outcome).toBe("paused");
  expect(world.requests[0].text).toContain(asJson(brief));
  expect(world.requests.flatMap(toolResults).join()).toMatch(/over 4 passages.*not background/s);

  const before = world.requests.length;
  world.script = scenes;
  const { history, summary } = await world.resume();
  expect(world.requests.slice(before).filter(({ text }) => /portion [12] of/.test(text))).toEqual([]);
  expect(summary).toMatchObject({ outcome: "built", criteria: { passed: 0, unverified: 421 } });
  const held = criteriaOf(history.ledger.spec).flatMap(({ text, quotes = [text] }) => quotes);
  expect(held.sort()).toEqual([STORY.text, ...brief.split("\n")].sort());
  expect(world.requestsOf("generator")[0].text).toContain(asJson(brief));
  expect(readFileSync(join(world.runDir(), "exchange/brief.md"), "utf8")).toBe(`${brief}\n`);
  expect(readFileSync(join(world.runDir(), "exchange/coverage.md"), "utf8")).not.toContain("(background)");
  expect(world.events("activity").map(({ text }) => text)).toContainEqual(
    expect.stringContaining("421 stories are more"),
  );
});

test("an account that was given of other passages is asked for again on a resume", async () => {
  const scenes = [covering("\\d+", addingAll), ...happyScenes];
  const world = await createWorld((request, response) =>
    JSON.stringify(request.body).includes("portion 2 of")
      ? reject(response, 402, "No credit")
      : nextTurn(scenes, request),
  );
  await world.build({ parts: { evaluator: false } }, { brief: `Rules\n\n${documentOf(70)}` });
  // The title was a passage when the first portion was accounted for, and now it is a heading.
  const journal = join(world.runDir(), "journal.jsonl");
  writeFileSync(journal, readFileSync(journal, "utf8").replace("Rules\\n\\n", "Rules\\n=====\\n"));
  world.script = scenes;
  const stories = criteriaOf((await world.resume()).history.ledger.spec).slice(1);
  expect(stories.map(({ text, quotes }) => [text, quotes])).toEqual(
    Array.from({ length: 70 }, (_, index) => [`Story ${index + 1}`, [requirement(index + 1)]]),
  );
});

test("the evaluator gets the brief's own words with each story, also after the user has edited the plan", async () => {
  const world = await createWorld([covering(1, addingAll), ...happyScenes]);
  await world.build({ reviewPlan: true, rounds: 1 }, { brief: documentOf(20) });
  const plan = /edit: (.*)$/.exec(readRun(world.runDir()).summary.reason)[1];
  writeFileSync(
    plan,
    `\uFEFF${readFileSync(plan, "utf8")
      .replace(/.*Story 7\n/, "")
      .replaceAll("\n", "\r\n")}`,
  );
  const { summary } = await world.resume();
  expect(summary).toMatchObject({ outcome: "failed", criteria: { passed: 1, unverified: 19 } });
  const asked = world
    .requestsOf("evaluator")
    .map(({ text }) => text)
    .join();
  for (const number of [1, 20]) expect(asked).toContain(`The brief says: ${requirement(number)}`);
  expect(asked).not.toContain("REQ-7:");
});

test("a brief of the full 1 MB reaches the generator whole, though it begins like a command", async () => {
  const world = await createWorld([{ role: "generator", cue: /REQ-1:/, turns: [write({ "index.html": "Hello" })] }]);
  const brief = `/compact ${documentOf(30_000)}`.slice(0, 1_000_000).trim();
  const { exitCode } = await world.cli(["build", "--brief", "-", "--mode", "solo"], { input: brief });
  expect([exitCode, world.requests[0].text.includes(asJson(brief))]).toEqual([0, true]);
});

test("a brief in Chinese, from a path with spaces, gives a folder, tests and reports in Chinese", async () => {
  const [files, steps] = [counterFiles({ label: "加一" }), countingSteps("加一")];
  const world = await createWorld([
    planning(
      call("submit_spec", {
        ...specWith({ text: `点击后数字加一${"，再加一".repeat(30)}`, source: "brief" }),
        name: "计数器",
      }),
    ),
    building(
      1,
      write({ ...files, "index.html": `${files["index.html"]}<meta charset=utf-8>` }),
      handOver({ summary: "完成了。" }),
    ),
    testing(1, call("save_checks", { checks: [{ criterion: "F1.1", title: "点击后加一", steps }] })),
    ...happyScenes,
  ]);
  const brief = "请帮我做一个门口计数器，给保安用。\n\n每次点击加一。";
  writeFiles(world.cwd, {
    "我的 文档/需求 一.md": `\uFEFF${brief.replaceAll("\n", "\r\n")}\r\n`,
    "我的 文档/设置 一.yaml": "\uFEFF# 设置\r\nstack: none\r\n\r\nsweepSeconds: 0\r\n",
  });
  const built = await world.cli(["build", "--brief", "我的 文档/需求 一.md", "--config", "我的 文档/设置 一.yaml"]);
  expect(built).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("门口计数器") });
  for (const role of ["planner", "generator"]) {
    expect(world.requestsOf(role)[0].text).toContain(asJson(brief));
    expect(world.requestsOf(role)[0].text).toContain("in the language of the brief");
  }
  const line = built.stdout.split("\n").find((each) => each.includes("F1.1"));
  expect(line.replace(/[\p{sc=Han}，]/gu, "..").length).toBeLessThanOrEqual(160);

  const tests = join(world.cwd, "门口计数器/e2e/tests");
  const code = readdirSync(tests).map((name) => readFileSync(join(tests, name), "utf8"));
  expect(code.join()).toContain('test("点击后加一"');
  for (const name of readdirSync(tests)) await execa(process.execPath, ["--check", join(tests, name)]);
  const replay = await world.cli(["check", "门口计数器", "门口计数器/e2e/checks", "--out", "报告 一.xml"]);
  expect(replay.exitCode).toBe(0);
  expect(readJunit(readFileSync(join(world.cwd, "报告 一.xml"), "utf8")).cases).toMatchObject([{ name: "点击后加一" }]);
});
