import { cpSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { foldersIn, install } from "../../dist/app/installation.js";
import { launchBrowser } from "../../dist/browser/engine/chromium.js";
import { replayAll } from "../../dist/checks/replay.js";
import { Check } from "../../dist/domain/checks/check.js";
import { openSandbox } from "../../dist/sandbox/sandbox.js";
import { assertPassed, plainPlaywright, seconds, timed } from "./measure.mjs";

const APP = join(import.meta.dirname, "../../demo/reading-list");
const WORKERS = Math.min(Math.max(availableParallelism(), 2), 6);

const checkOf = (title) =>
  Check.parse({
    title,
    steps: [
      { do: "goto", path: "/" },
      { do: "fill", target: "label=Title", value: title },
      { do: "click", target: 'role=button[name="Add"]', proves: true },
      { expect: "present", target: `text="${title}"` },
      { do: "reload" },
      { expect: "present", target: `text="${title}"` },
    ],
  });

const plainTestOf = (title) => `await page.goto("/");
  await page.getByLabel("Title").fill("${title}");
  await page.getByRole("button", { name: "Add" }).click();
  await expect(page.getByText("${title}", { exact: true })).toBeVisible();
  await page.reload();
  await expect(page.getByText("${title}", { exact: true })).toBeVisible();`;

const titlesOf = (count) => Array.from({ length: count }, (_, index) => `Book ${index}`);

function installed(host, folder) {
  cpSync(APP, foldersIn(folder).code, { recursive: true });
  return install(host, folder, WORKERS);
}

export function timeChecks(host, folder, executablePath, count) {
  return timed(async () => {
    const [browser, source] = await Promise.all([launchBrowser({ executablePath }), installed(host, folder)]);
    const checks = titlesOf(count).map(checkOf);
    assertPassed(await replayAll({ browser, source, checks, setups: {} }).finally(browser.close));
  });
}

/**
 * Replays checks on a Node server that keeps its data in a file, in the sandbox, with a reset before each.
 * Both sides have as many workers, and both times include starting the browser. Ours also includes the install.
 */
export async function manyChecks({ folder, executablePath, checks: many }) {
  const sandbox = await openSandbox({ enabled: true, userEnvironment: process.env, secret: [] });
  const host = { sandbox, cache: join(folder, "cache"), environment: {}, signal: new AbortController().signal };
  let copies = 0;
  const newFolder = () => join(folder, `copy-${++copies}`);
  const ours = (count) => timeChecks(host, newFolder(), executablePath, count);

  async function plain() {
    const app = await (await installed(host, newFolder())).launch();
    const options = { executablePath, baseURL: app.url, workers: WORKERS, tests: titlesOf(many).map(plainTestOf) };
    return timed(plainPlaywright(join(folder, "plain"), options)).finally(app.stop);
  }

  // The small run comes first and last, so that a change in the machine's load falls on both sizes.
  const few = many / 10;
  const [fewFirst, plainMs, manyMs, fewLast] = [await ours(few), await plain(), await ours(many), await ours(few)];
  const [eachOfFew, eachOfMany] = [(fewFirst + fewLast) / 2 / few, manyMs / many];
  return [
    {
      work: `${many} checks from fresh data`,
      measured: seconds(manyMs),
      baseline: `${seconds(plainMs)} (no reset)`,
      target: "at most 2x",
      holds: manyMs <= plainMs * 2,
    },
    {
      work: `One check of ${many}`,
      measured: seconds(eachOfMany),
      baseline: `${seconds(eachOfFew)} (one of ${few})`,
      target: "at most 1.2x",
      holds: eachOfMany <= eachOfFew * 1.2,
    },
  ];
}
