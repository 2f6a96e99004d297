import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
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
import { FAILED, recordRun, round, SPEC, savedCheck } from "../../test/support/recorded-run.ts";
import { createWorld, writeFiles } from "../../test/support/world.ts";
import { readRun } from "../run/store/state.ts";
import { serveDashboard } from "./dashboard.ts";

const open = viewer();
const button = (page, name) => page.getByRole("button", { name, exact: true });
const PHONE = { viewport: { width: 375, height: 700 } };

test("the demo's bug can be stepped through and seen by hand, and a restore can be undone and waived", async () => {
  const world = await createWorld();
  await world.cli(["demo", "--dir", "app"]);
  const ui = await startUi(world);
  const page = await open(ui.url);
  const go = (address) => page.goto(ui.url + address);

  await follow(page, "Criteria");
  await shown(page.getByRole("img", { name: /^The check fails without the action/ }).first()).toBeVisible();
  await page.getByRole("link", { name: "F1.1 now" }).click();
  await shown(page.locator(".experiments li")).toContainText([/without the action: shown/, /write is dropped: shown/]);
  await shown(page.locator(".effects")).toContainText("POST");
  await expectUsable(page);

  await go("/findings/B1");
  await button(page, "Step through it").click();
  const stepper = page.getByRole("dialog");
  await shown(stepper).toContainText("It failed, as in the run.");
  await shown(stepper.locator("figcaption")).toHaveText(/^At the start, picture 1 of [3-9]/);
  const atFirst = await stepper.locator("img").getAttribute("src");
  await button(stepper, "Next").click();
  await shown(stepper.locator("[aria-current]").first()).toContainText("the action under test");
  expect(await stepper.locator("img").getAttribute("src")).not.toBe(atFirst);
  for (let count = 0; count < 9; count++) await page.keyboard.press("ArrowRight");
  await shown(stepper.locator("figcaption")).toContainText("At the failure");
  await shown(stepper.locator(".stopped")).toHaveAttribute("aria-current", "step");
  await expectUsable(page);
  await page.keyboard.press("Escape");

  // A restart keeps the data, so round 1 forgets a stamp and round 2 does not.
  for (const number of [1, 2]) {
    await go(`/rounds/${number}`);
    const sheet = page.locator(".sheet");
    await button(sheet, "Open this round's app").click();
    const link = sheet.getByRole("link", { name: `Go to round ${number}'s app` });
    const app = await open(await link.getAttribute("href"));
    const book = app.getByRole("checkbox", { name: "Middlemarch" });
    await Promise.all([app.waitForResponse((answer) => answer.request().method() === "PATCH"), book.click()]);
    await page.reload();
    await button(sheet, "Restart the app").click();
    await shown(sheet.getByText("restarted on the same data")).toBeVisible();
    await app.reload();
    await shown(book).toBeChecked({ checked: number === 2 });
  }
  await expectUsable(page);
  await go("/rounds/1");
  await button(page.locator(".sheet"), "Close the app").click();
  await button(page, "Close it and delete its data").click();
  await shown(button(page, "Open this round's app")).toBeVisible();

  // The way back is offered though the dialog was closed before it answered.
  const mine = join(world.dir, "mine.txt");
  writeFileSync(mine, "By hand.");
  const letGo = await holdNextAction(page);
  await perform(page, "Restore");
  await page.keyboard.press("Escape");
  letGo();
  await shown(stamp(page)).toHaveText("failed");
  expect(existsSync(mine)).toBe(false);

  await follow(page, "Overview");
  await shown(page.locator(".reason")).toContainText("1 criterion failed");
  await page.locator("section", { hasText: "Failing" }).getByRole("link").first().click();
  await perform(page, "Waive", { Why: "Nobody restarts it" });
  await shown(button(page, "Remove the waiver")).toBeVisible();
  await follow(page, "Overview");
  await shown(page.getByRole("list", { name: "Criteria" })).toContainText("0 failing");
  await shown(page.locator(".reason")).not.toContainText("criterion failed");
  await follow(page, "Rounds");
  await shown(page.locator(".gallery .kept")).toContainText("2 of 2 pass, 1 waived");
  await follow(page, "All runs");
  await shown(page.locator(".runs li")).toContainText("2 of 2 pass, 1 waived");

  await go("/");
  await page.reload();
  await expectUsable(page);
  await perform(page, "Bring it back");
  await shown(page.getByRole("dialog")).toHaveCount(0);
  expect(existsSync(mine)).toBe(true);

  await ui.stop();
  await button(page, "Restart the app").click();
  await shown(page.getByRole("dialog", { name: "The app did not restart" })).toContainText("does not answer");
  await page.keyboard.press("Escape");
  const closing = await perform(page, "Close the app");
  await shown(closing).toContainText("does not answer");
  await shown(page.getByText("did not open")).toHaveCount(0);
});

const stage = (number) => ({
  kind: "sprint",
  scored: true,
  key: `sprint-${number}`,
  title: `Sprint ${number}`,
  due: ["F1.1"],
  later: [],
});
const inSprint = (sprint, own, number, ...events) => {
  const key = `sprint-${sprint}/round-${own}/qa`;
  const [started, ...rest] = round(number, { ...FAILED, pictures: { after: "a.png" } }, ...events);
  return [{ ...started, stage: stage(sprint) }, { type: "step-started", key }, ...rest, { type: "step-finished", key }];
};

/** Three failing rounds in two sprints, with a long transcript of the last. */
async function recorded(address, options) {
  const run = recordRun([
    { type: "spec-written", spec: SPEC },
    ...inSprint(1, 1, 1, savedCheck(1)),
    ...inSprint(2, 1, 2),
    ...inSprint(2, 2, 3),
    {
      type: "run-ended",
      outcome: "paused",
      reason: "It is slow. Resume with `--stall-timeout 900` if it is only that.",
    },
  ]);
  const said = Array.from(
    { length: 90 },
    (_, at) => `Entry ${at} ${at % 2 ? "has a **rare phrase** in it" : "is dull"}.`,
  );
  writeFiles(run.runDir, {
    "transcripts/sprint-2.round-2.qa.batch-1.jsonl": said
      .map((content, at) => JSON.stringify({ at, from: "model", content }))
      .join("\n"),
    "pictures/a.png": await sharp({ create: { width: 1280, height: 800, channels: 3, background: "#888" } })
      .png()
      .toBuffer(),
  });
  const dashboard = await serveDashboard({ env: run.env, cwd: run.store }, {});
  onTestFinished(dashboard.close);
  return { ...run, page: await open(`${dashboard.url}#/runs/run-1${address}`, options) };
}

test("a mark is changed from what was saved, and a mark and a waiver can be removed", async () => {
  const { page, runDir } = await recorded("/criteria/F1.1/3");
  const marks = () => [...readRun(runDir).history.marks.values()];
  const form = await perform(page, "Mark as wrong", { "What you saw": "  " });
  await shown(form.getByRole("alert")).toHaveText("The reason is empty.");
  await form.getByLabel("It should have").selectOption("failed");
  await form.getByLabel("What you saw").fill("For another reason");
  await button(form, "Save the mark").click();

  await button(page, "Change your mark").click();
  await shown(form.getByLabel("What you saw")).toHaveValue("For another reason");
  await form.getByLabel("What you saw").fill("On a phone");
  await button(form, "Save the mark").click();
  await shown(page.locator(".marked")).toContainText("On a phone");
  expect(marks()).toMatchObject([{ shouldPass: false, reason: "On a phone" }]);
  await expectUsable(page);
  await button(page, "Remove the mark").click();
  await shown(button(page, "Mark as wrong")).toBeVisible();
  expect(marks()).toEqual([]);

  await perform(page, "Waive", { Why: "Not now" });
  await button(page, "Remove the waiver").click();
  await shown(page.getByRole("link", { name: "F1.1 now: failing" })).toBeVisible();
  expect(readRun(runDir).summary.criteria).toMatchObject({ failed: 1, waived: 0 });
});

test("a refusal that comes after its view was left is shown all the same", async () => {
  const { page } = await recorded("/criteria/F1.1");
  const letGo = await holdNextAction(page);
  await perform(page, "Waive", { Why: " " });
  await page.keyboard.press("Escape");
  await follow(page, "Overview");
  await shown(page.locator(".reason")).toHaveText("It is slow.");
  await shown(page.locator(".slab code")).toHaveText("--stall-timeout 900");
  letGo();
  await shown(page.getByRole("dialog")).toContainText("Waive: The reason is empty.");
  await page.keyboard.press("Escape");
  await shown(page.getByRole("dialog")).toHaveCount(0);
});

test("a hit's address shows and marks its phrase, Back gives each view as it was, and a round has one number", async () => {
  const { page } = await recorded("/transcripts");
  await shown(page.locator(".menu a")).toHaveText("Round 3 (sprint 2), QA, batch 1");
  const box = page.getByRole("searchbox");
  await box.fill("rare phrase");
  await page.keyboard.press("Enter");
  const hit = page.getByRole("link", { name: "Round 3 (sprint 2), QA, batch 1, entry 80" });
  await hit.click();
  for (const reader of [page, await open(page.url())]) {
    await shown(reader.locator(".chosen mark")).toBeInViewport();
    await shown(reader.getByRole("searchbox")).toHaveValue("rare phrase");
  }
  await page.goBack();
  await shown(hit).toBeInViewport();
  await page.goBack();
  await shown(box).toHaveValue("");

  await follow(page, "Criteria");
  await page.getByRole("button", { name: "Judged" }).click();
  await page.getByRole("link", { name: "F1.2 now" }).click();
  await follow(page, "Overview");
  for (const _ of [1, 2]) {
    await page.goBack();
    await shown(page.locator(".grid tbody .id")).toHaveText(["F1.2"]);
  }
});

test("on a phone a picture enlarges to a size that can be read, and closing a panel gives the focus back", async () => {
  const { page } = await recorded("/criteria", PHONE);
  const cell = page.getByRole("link", { name: "F1.1 in round 2" });
  await cell.click();
  await page.getByTitle("Enlarge").click();
  await shown(page.getByRole("dialog").locator("img")).toHaveJSProperty("width", 1000);
  await expectUsable(page);
  await page.keyboard.press("Escape");
  for (const viewport of [PHONE.viewport, { width: 1280, height: 800 }]) {
    await page.setViewportSize(viewport);
    await page.getByRole("link", { name: "All criteria" }).press("Enter");
    await shown(cell).toBeFocused();
    await page.keyboard.press("Enter");
  }
});
