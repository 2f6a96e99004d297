import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  building,
  counterFiles,
  countingSteps,
  handOver,
  happyScenes,
  planning,
  STORY,
  saveCheck,
  specWith,
  testing,
  write,
} from "../../test/support/counter.ts";
import {
  expectUsable,
  follow,
  holdNextAction,
  perform,
  shown,
  stamp,
  startUi,
  viewer,
} from "../../test/support/dashboard-page.ts";
import { sh } from "../../test/support/repository.ts";
import { createWorld, writeFiles } from "../../test/support/world.ts";
import { call, nextTurn } from "../demo/scenes.ts";
import { stop } from "../run/store/control.ts";
import { readRun } from "../run/store/state.ts";
import { platformFolder, runFolders } from "../run/store/store.ts";

const open = viewer();
const button = (page, name) => page.getByRole("button", { name, exact: true });

/** A detached run writes its report after it has closed, and its folder cannot be removed before that. */
async function stopAndAwaitReport(runDir) {
  await stop(runDir);
  const writtenAt = (name) => statSync(join(runDir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  await vi.waitUntil(() => writtenAt("report.html") >= writtenAt("journal.jsonl"), { timeout: 60_000 });
}

/** A world whose user has settings of their own, with its dashboard open. */
async function dashboardOf(script) {
  const world = await createWorld(script);
  writeFiles(platformFolder(world.env, "config"), { "whetstone.yaml": "stack: none\nsweepSeconds: 0\nbudget: 20\n" });
  onTestFinished(() => Promise.all(runFolders(world).map(stopAndAwaitReport)));
  return { world, page: await open((await startUi(world)).url) };
}

test("a build is started, edited and finished from the page, and a problem in its app becomes a follow-up", async () => {
  const change = { ...specWith({ text: "A click adds two.", source: "brief" }), replaces: ["E1"] };
  const isChange = ({ body }) => JSON.stringify(body).includes("adds two");
  const first = [planning(call("submit_spec", specWith(STORY, { ...STORY, text: "It prints." }))), ...happyScenes];
  const second = [
    planning(call("submit_spec", change)),
    building(1, write(counterFiles({ step: 2 })), handOver()),
    testing(1, saveCheck(countingSteps("Add", "2"))),
    ...happyScenes,
  ];
  const { world, page } = await dashboardOf((request) => nextTurn(isChange(request) ? second : first, request));
  const brief = '--no-sandbox $(touch made) "a counter"';

  await follow(page, "Start a build");
  await shown(page.getByLabel("Cap in dollars")).toHaveValue("20");
  await page.getByLabel("What to build").fill(brief);
  writeFiles(world.home, { "taken/notes.txt": "Mine." });
  await page.getByRole("textbox", { name: "Folder" }).fill("~/taken");
  await button(page, "Start the build").click();
  await shown(page.getByRole("alert")).toContainText("give “Folder” a new or empty folder");
  await shown(page.getByLabel("What to build")).toHaveValue(brief);
  await expectUsable(page);
  await page.getByRole("textbox", { name: "Folder" }).fill("app");
  await button(page, "Start the build").dblclick();

  await shown(page.locator(".reason")).toHaveText("The spec is ready for you to read and edit.");
  expect(world.requestsOf("generator")).toEqual([]);
  await follow(page, "Read the spec");
  await page.getByRole("textbox", { name: "Name", exact: true }).fill("Tally: #1");
  await page.getByLabel("Story F1.1").fill("Each click adds one.");
  await button(page, "Remove F1.2").click();
  await follow(page, "Overview");
  await follow(page, "Read the spec");
  await shown(page.getByText("1 story, not saved")).toBeVisible();
  await expectUsable(page);
  await button(page, "Save and build").click();

  await shown(stamp(page)).toHaveText("passed");
  await shown(page.getByRole("heading", { level: 1 })).toHaveText("Tally: #1");
  await shown(page.getByRole("link", { name: "F1.1 Each click adds one." })).toBeVisible();
  expect(runFolders(world)).toHaveLength(1);
  const { start, settings } = readRun(world.runDir()).history;
  expect([start.brief, start.dir, settings.budget, settings.sandbox]).toEqual([brief, world.dir, 20, true]);

  await button(page, "Open the app").click();
  const problem = { "What you did": "It should be that a click adds two.", "Cap in dollars": "7" };
  await perform(page, "Report a problem", problem);
  await shown(page.locator(".brief").first()).toContainText("a click adds two");
  await shown(stamp(page)).toHaveText("passed");
  const { history } = readRun(world.runDir());
  expect(history.settings.budget).toBe(7);
  await shown(page.locator(".facts")).toContainText(new RegExp(`Mergegit .*${history.branch}`));
  expect(await sh(world, `git show ${history.branch}:index.html`)).toContain("textContent+2");
  expect(readFileSync(join(world.dir, "index.html"), "utf8")).toContain("textContent+1");
  await expectUsable(page);

  // A run in a repository shows only its own change, and a further one must build on it.
  await follow(page, "Changes");
  await shown(page.locator(".diff .added")).toContainText(["textContent+2"]);
  await button(page, "Follow up").click();
  await shown(page.getByRole("dialog")).toContainText(`Merge ${history.branch} first`);
  await expectUsable(page);
});

test("a run that waits on a rate limit says so, and a problem sent as a note changes its criteria", async () => {
  const scenes = [
    {
      role: "planner",
      cue: /^# The owner's notes/m,
      turns: [call("revise_spec", { add: [{ text: "A click adds two." }], drop: ["F1.1"] })],
    },
    building(2, write(counterFiles({ step: 2 })), handOver()),
    testing(2, saveCheck(countingSteps("Add", "2"), "N1.1")),
    ...happyScenes,
  ];
  let isLimited = true;
  const { world, page } = await dashboardOf((request, response) => {
    if (!isLimited || !JSON.stringify(request.body).includes("# Round 1: journeys")) return nextTurn(scenes, request);
    response.writeHead(429, { "retry-after": "5" });
    response.end(JSON.stringify({ type: "error", error: { type: "rate_limit_error", message: "Slow down." } }));
  });
  await world.cli(["build", "a counter", "--dir", "app", "--detach"]);
  await follow(page, "a counter");
  await shown(stamp(page)).toHaveText("waiting");
  await shown(page.locator(".reason")).toContainText(/^Waiting until .*Slow down/);

  // A search that began before a phrase was said finds it once it is.
  const searching = await open(`${page.url()}/search/N1.1`);
  await shown(searching.getByText("0 entries hold")).toBeVisible();

  await button(page, "Open the app").click();
  const sent = await perform(page, "Report a problem", { "What you did": "It should count in twos." });
  await shown(sent).toContainText("Noted.");
  await page.keyboard.press("Escape");
  await shown(page.locator(".lane.by-waiting")).toBeVisible();
  await expectUsable(page);
  isLimited = false;

  await shown(stamp(page)).toHaveText("passed");
  await shown(page.getByRole("link", { name: "N1.1 A click adds two." })).toBeVisible();
  await shown(page.getByRole("link", { name: "F1.1" })).toHaveCount(0);
  await shown(page.getByRole("link", { name: "Go to round 1's app" })).toBeVisible();
  expect(world.requestsOf("planner").at(-1).text).toMatch(/app of round 1:.*It should count in twos/);
  await shown(searching.getByRole("link", { name: /^Round 2, QA, batch 1/ }).first()).toBeVisible();
});

test("a resume that would only pause again is refused in its form, and a deadline can be removed", async () => {
  let isHeld = true;
  const { world, page } = await dashboardOf((request) =>
    isHeld && request.headers["x-whetstone-role"] === "generator"
      ? new Promise(() => {})
      : nextTurn(happyScenes, request),
  );
  await world.cli(["build", "a counter", "--dir", "app", "--review-plan"]);
  await world.cli(["resume", "--until", "3s"]);
  await follow(page, "a counter");
  await shown(page.locator(".reason")).toHaveText("The deadline has passed. Resume with a later one, or with none.");
  isHeld = false;
  const resumes = () => world.events("run-resumed").length;

  const form = await perform(page, "Resume");
  await shown(form.getByRole("alert")).toHaveText("The deadline has passed. Set a new one, or remove it.");
  await form.getByLabel("Remove the deadline").check();
  await form.getByLabel("Cap in dollars").fill("0.001");
  await form.getByLabel("Cap in dollars").evaluate((field) => field.removeAttribute("min"));
  await button(form, "Resume the run").click();
  await shown(form.getByRole("alert")).toContainText("so the cap must be above that");
  await expectUsable(page);

  // A refusal brings back a dialog that was closed meanwhile, with what was typed in it.
  const letGo = await holdNextAction(page);
  await form.getByLabel("Cap in dollars").fill("30");
  await form.getByLabel("Stop by").fill("teatime");
  await button(form, "Resume the run").click();
  await page.keyboard.press("Escape");
  await shown(form).toBeHidden();
  letGo();
  await shown(form.getByRole("alert")).toContainText('“Stop by” cannot read "teatime"');
  await shown(form.getByLabel("Cap in dollars")).toHaveValue("30");
  expect(resumes()).toBe(1);

  let sent = 0;
  page.on("request", (request) => (sent += Number(request.method() === "POST")));
  await form.getByLabel("Stop by").clear();
  await button(form, "Resume the run").evaluate((submit) => [submit.click(), submit.click()]);
  await shown(stamp(page)).toHaveText("passed");
  expect([sent, resumes(), readRun(world.runDir()).history.deadline]).toEqual([1, 2, undefined]);
});

test("a run of qa shows its proofs and steps through them, and offers nothing that builds", async () => {
  const { world, page } = await dashboardOf([testing(1, saveCheck()), ...happyScenes]);
  writeFiles(world.cwd, { "site/index.html": counterFiles()["index.html"], "list.txt": "A click adds one." });
  await world.cli(["qa", "site", "--criteria", "list.txt"]);
  writeFiles(world.cwd, { "site/index.html": "Changed since." });
  await follow(page, "A click adds one.");
  await shown(stamp(page)).toHaveText("passed");
  await shown(page.getByRole("button", { name: /Open the app|Follow up|Resume/ })).toHaveCount(0);
  await shown(page.getByRole("link", { name: "Changes" })).toHaveCount(0);
  await expectUsable(page);
  await follow(page, "F1.1 A click adds one.");
  await button(page, "Step through it").click();
  await shown(page.getByRole("dialog")).toContainText("It passed, as in the run.");
});
