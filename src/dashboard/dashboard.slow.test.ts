import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "../../test/support/browser.ts";
import {
  building,
  counterFiles,
  fileBug,
  handOver,
  happyScenes,
  score,
  scoring,
  screenshot,
  testing,
  write,
} from "../../test/support/counter.ts";
import { expectUsable, follow, perform, shown, stamp, startUi, viewer } from "../../test/support/dashboard-page.ts";
import { FAILED, recordRun, round, SPEC, savedCheck } from "../../test/support/recorded-run.ts";
import { createWorld, writeFiles } from "../../test/support/world.ts";
import { call, nextTurn } from "../demo/scenes.ts";
import { dollars } from "../domain/state/spend.ts";
import { addressOf, reportLink } from "../domain/views/routes.ts";
import { writeReportOnClose } from "../report/write-on-close.ts";
import { stop } from "../run/store/control.ts";
import { readRun } from "../run/store/state.ts";

const open = viewer();
const reportOf = (runDir, address = "/") => reportLink(pathToFileURL(runDir).href, address);

/** Round 1 works and is thin. Round 2 breaks the count, and says so in the console. */
const broken = counterFiles({ step: 2 });
broken["index.html"] += "<script>console.warn('counting in twos')</script>";
const regressing = [
  building(2, write(broken), handOver()),
  testing(2, fileBug()),
  scoring("\\d+", screenshot, score(5)),
  { role: "planner", cue: /Make it red/, turns: [call("revise_spec", { add: [], drop: [] })] },
  ...happyScenes,
];

test("a run is watched, steered, stopped, resumed and looked into, and its report says the same", async () => {
  const world = await createWorld();
  let isHeld = true;
  world.script = (request) =>
    isHeld && JSON.stringify(request.body).includes("# Round 2: ")
      ? new Promise(() => {})
      : nextTurn(regressing, request);
  const ui = await startUi(world);
  const page = await open(ui.url);
  await shown(page.getByText("There are no runs yet")).toBeVisible();

  // Live, with no reload.
  const running = world.cli(["build", "a counter", "--dir", "app", "--rounds", "2", "--config", settingsFile(world)]);
  onTestFinished(async () => void (await stop(world.runDir())));
  await follow(page, "a counter");
  await shown(stamp(page)).toHaveText("running");
  await shown(page.getByRole("list", { name: "Criteria" })).toContainText("1 proved");
  await shown(page.getByRole("link", { name: "depth 5 in round 1" })).toBeVisible();
  await expectUsable(page);
  await shown(await perform(page, "Steer", { "Your note": "Make it red" })).toContainText("Noted.");
  await page.keyboard.press("Escape");

  // Paused.
  await perform(page, "Stop");
  await shown(stamp(page)).toHaveText("paused");
  const { exitCode, stdout, stderr } = await running;
  const runDir = world.runDir();
  expect(exitCode).toBe(3);
  expect(stderr).toContain(`whetstone ui ${readRun(runDir).summary.run}`);
  expect(existsSync(/^Report +(.+)$/m.exec(stdout)[1])).toBe(true);
  const refusal = await perform(page, "Resume", { "Stop by": "teatime" });
  await shown(refusal.getByRole("alert")).toContainText("teatime");
  await expectUsable(page);
  await page.keyboard.press("Escape");
  await expectUsable(page);

  // Failed. The harness leaves the best round, which is the first.
  isHeld = false;
  await perform(page, "Resume", { "Cap in dollars": "60" });
  await shown(stamp(page)).toHaveText("failed");
  await expectUsable(page);
  await follow(page, "Criteria");
  await page.getByRole("link", { name: "F1.1 now" }).focus();
  for (const key of ["ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await shown(page.getByRole("link", { name: "F1.1 in round 2: regressed" })).toHaveAttribute("aria-current", "true");
  await expectEvidence(page);
  await expectUsable(page);
  await perform(page, "Mark as wrong", { "What you saw": "Twos are fine" });
  await shown(page.getByText("F1.1 should have passed")).toBeVisible();
  await follow(page, "what changed since");
  await shown(page.locator(".diff .added", { hasText: "counting in twos" })).toBeVisible();
  await expectUsable(page);

  // Round 2's app is another origin, and has no way to the dashboard.
  await follow(page, "Rounds");
  await follow(page, "Round 2");
  await page.getByRole("button", { name: "Open this round's app" }).click();
  const [app] = await Promise.all([page.context().waitForEvent("page"), follow(page, "Go to round 2's app")]);
  await app.getByRole("button", { name: "Add" }).click();
  await shown(app.locator("#n")).toHaveText("2");
  expect(await app.evaluate("[document.referrer, document.cookie, opener]")).toEqual(["", "", null]);
  expect(new URL(app.url()).origin).not.toBe(new URL(ui.url).origin);

  await page.bringToFront();
  await perform(page, "Mark depth as wrong", { "Your score": "2", Why: "One button" });
  await shown(await perform(page, "Restore")).toContainText("brought back from the overview");
  expect(readFileSync(join(world.dir, "index.html"), "utf8")).toContain("counting in twos");
  await page.keyboard.press("Escape");
  await expectUsable(page);
  await follow(page, "Overview");
  await shown(page.getByRole("list", { name: "Criteria" })).toContainText("1 failing");
  await follow(page, "F1.1 A click adds one.");
  await perform(page, "Waive", { Why: "Nobody counts" });
  await shown(page.getByRole("link", { name: "F1.1 now: waived" })).toBeVisible();
  expect([...readRun(runDir).history.marks.keys()]).toEqual(["2/verdict/F1.1", "2/score/depth"]);

  // The command line, the dashboard and the report, which the actions have kept current.
  await follow(page, "Overview");
  const status = JSON.parse((await world.cli(["status", "--json"])).stdout);
  expect(status).toMatchObject({ outcome: "failed", criteria: { passed: 0, failed: 0, waived: 1 } });
  const figures = await figuresOn(page);
  expect(figures.join(" ")).toMatch(/0 proved.*0 failing.*1 waived/s);
  expect(figures.join(" ")).toContain(`${dollars(status.spendUsd)} of $60.00`);
  expect((await ui.stop()).exitCode).toBe(0);
  await expect(fetch(app.url())).rejects.toThrow();
  expect(readdirSync(world.root).filter((name) => name.startsWith("whetstone-round-"))).toEqual([]);
  await shown(page.getByRole("alert")).toContainText("does not answer");

  const report = await open(reportOf(runDir), { offline: true });
  expect(await figuresOn(report)).toEqual(figures);
  await shown(report.getByRole("button", { name: /Steer|Resume|Open the app/ })).toHaveCount(0);
  await report.goto(reportOf(runDir, addressOf.criterion("F1.1", 2)));
  await expectEvidence(report);
  await follow(report, "what changed since");
  await shown(report.locator(".diff .added", { hasText: "counting in twos" })).toBeVisible();
  await follow(report, "Documents");
  await shown(report.getByText("Doormen.")).toBeVisible();
  await expectUsable(report);
  await follow(report, "Transcripts");
  await report.getByRole("searchbox").fill("screenshot of 1280");
  await report.keyboard.press("Enter");
  await follow(report, /^Round 1, QA, journeys, entry/);
  await shown(report.locator(".chosen mark")).toHaveText("Screenshot of 1280");
  await expectDrawn(report.locator(".chosen img"));
  await expectUsable(report);
});

function settingsFile(world) {
  writeFiles(world.root, { "settings.yaml": "stack: none\nsweepSeconds: 0\n" });
  return join(world.root, "settings.yaml");
}

const figuresOn = async (page) => {
  await shown(page.locator("tfoot")).toBeVisible();
  return page.locator(".reason, .brief, .tally, .figures, .timeline, .score-charts").allInnerTexts();
};

async function expectDrawn(picture) {
  await picture.scrollIntoViewIfNeeded();
  await shown(picture).toHaveJSProperty("naturalWidth", 1280);
}

async function expectEvidence(page) {
  const replay = page.getByRole("article").first();
  await shown(replay.locator(".stopped dd")).toHaveText(['the text of #n: "1"', '"2"']);
  await shown(replay.locator("pre")).toHaveText(["warning: counting in twos", "GET / answered 200"]);
  for (const name of ["Before the action", "At the failure"]) await expectDrawn(replay.getByAltText(name));
}

test("a design run is a gallery, any two go side by side, and a sweep finds no error in the dashboard", async () => {
  const world = await createWorld();
  await world.cli(["demo", "design"]);
  const { url } = await startUi(world);
  const page = await open(url);
  await shown(page.locator(".filmstrip a")).toHaveCount(5);
  await expectUsable(page);
  await follow(page, "Gallery");
  await shown(page.locator(".gallery h3")).toHaveText([
    /1/,
    /2 refine/,
    /3 pivot/,
    /4 refine\s+in the workspace/,
    /5 refine/,
  ]);
  await shown(page.locator(".gallery .kept")).toContainText("8.0 weighted");
  await expectUsable(page);
  const { rounds } = readRun(world.runDir()).history.ledger;
  for (const { number, critique } of rounds)
    await shown(page.locator(".gallery > li").nth(number - 1)).toContainText(critique.opinion.critique.slice(0, 40));
  await follow(page, "Compare two");
  const [{ first, second, winner }] = world.events("compared");
  await page.goto(url + addressOf.comparison(second, first));
  await shown(page.locator(".remarks li").first()).toContainText(`${winner} was preferred`);
  await page.goto(url + addressOf.comparison(4, 5));
  await page.getByLabel("Left").selectOption("Iteration 1");
  await page.reload();
  await shown(page.locator(".pair h3")).toHaveText([/Iteration 1/, /Iteration 5/]);
  for (const side of await page.locator(".pair > div").all()) await expectDrawn(side.locator("img").first());
  await expectUsable(page);

  const swept = await world.cli(["sweep", url, "--json", "--seconds", "20"]);
  expect(JSON.parse(swept.stdout).findings.filter(({ severity }) => severity === "error")).toEqual([]);
  expect(swept.exitCode).toBe(0);
});

test("what a brief, a model or an app says stays text, and fetches nothing", async () => {
  const bystander = await startApp("");
  onTestFinished(bystander.stop);
  const html = `</script><!--<script><img src=${bystander.url}tag onerror=document.title=1>`;
  const markdown = `${html}\n\n![chart](${bystander.url}picture) [run](javascript:document.title=1) [docs](${bystander.url}docs)`;
  const problem = { ...FAILED.problem, message: html, console: [html] };
  const finding = {
    id: "B1",
    title: html,
    observed: html,
    cause: html,
    criterion: "F1.1",
    check: "C1",
    round: 1,
    checkpoint: "code-1",
  };
  const { runDir, env } = recordRun(
    [
      { type: "spec-written", spec: { ...SPEC, name: html, overview: markdown } },
      ...round(1, { status: "failed", problem }, savedCheck(1), { type: "finding-filed", finding }),
    ],
    { brief: html },
  );
  writeFiles(runDir, { "transcripts/plan.jsonl": JSON.stringify({ at: 1, from: "model", content: markdown }) });
  await writeReportOnClose(readRun(runDir), env);

  const page = await open(reportOf(runDir));
  for (const address of [
    addressOf.overview(),
    addressOf.finding("B1"),
    addressOf.transcript("plan"),
    addressOf.document("spec"),
  ]) {
    await page.goto(reportOf(runDir, address));
    await shown(page.locator(".slab, .panel").getByText(html).first()).toBeVisible();
    await expectUsable(page);
    await shown(page.locator("main img, main script")).toHaveCount(0);
  }
  const links = await page.locator(".prose a").evaluateAll((all) => all.map(({ href }) => href));
  expect(new Set(links)).toEqual(new Set([`${bystander.url}tag`, `${bystander.url}docs`]));
  expect(bystander.requests).toEqual([]);

  for (const address of [
    "/nowhere",
    "/criteria/F9/x",
    "/findings/%",
    "/rounds/9",
    "/compare/8/x",
    "/changes/4/5",
    "/documents/x",
    "/transcripts/x/y",
  ]) {
    await page.goto(reportOf(runDir, address));
    await shown(page.getByText(/There is no (such|criterion|finding|code)/).first()).toBeVisible();
  }
});
