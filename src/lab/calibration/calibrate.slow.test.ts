import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { applyPatch } from "diff";
import { expect, test } from "vitest";
import {
  counterFiles,
  countingSteps,
  fileBug,
  happyScenes,
  saveCheck,
  score,
  scoring,
  screenshot,
  testing,
} from "../../../test/support/counter.ts";
import { createWorld, reject, toolResults, writeFiles } from "../../../test/support/world.ts";
import { call, nextTurn, sdkCall } from "../../demo/scenes.ts";
import { Journal } from "../../journal/journal.ts";

const LESSON = "Expect the exact count.";
const PROMPT = join(import.meta.dirname, "../../../prompts/evaluator.md");
const OPENING = "You are the evaluator of a web app";
const edit = (words) => ({ prompt: "evaluator", replace: OPENING, with: `${words} ${OPENING}` });
const propose = (...edits) => call("propose_change", { reason: "It accepts any rise.", edits });

/** An evaluator that is content with any rise in the count, until its prompt holds the lesson. */
const evaluatorWith =
  (...tunerTurns) =>
  (request) => {
    const anyRise = [countingSteps()[0], { expect: "text", target: "#n", above: 0 }];
    const isStrict = JSON.stringify(request.body.system).includes(LESSON);
    const scenes = [
      { role: "evaluator", cue: /^# Where the evaluator disagreed/m, turns: tunerTurns },
      testing(1, ...(isStrict ? [saveCheck(), fileBug()] : [saveCheck(anyRise)])),
      scoring(1, screenshot, score()),
    ];
    return nextTurn(scenes, request);
  };

async function worldWithApps(script, ...names) {
  const world = await createWorld(script);
  for (const name of names) {
    const bug = { is: `SECRET ${name} <b>doubles</b>.`, file: "index.html", replace: "+1", with: "+2" };
    writeFiles(join(world.cwd, "my apps", name), {
      "answers.yaml": JSON.stringify({ criteria: [{ text: "A click adds one.", bug }] }),
      "app/index.html": counterFiles()["index.html"],
    });
  }
  writeFiles(world.cwd, { "quick.yaml": "sweepSeconds: 0" });
  const calibrate = async (...args) => {
    const { exitCode, stdout, stderr } = await world.cli(["calibrate", ...args, "--config", "quick.yaml", "--json"]);
    return { exitCode, stderr, ...JSON.parse(stdout) };
  };
  return Object.assign(world, { calibrate });
}

test("tuning learns from one app, is measured on another, and offers a diff without changing a prompt", async () => {
  const original = readFileSync(PROMPT, "utf8");
  const dropsSteps = { prompt: "evaluator", replace: "{{steps}}", with: "" };
  const script = evaluatorWith(
    sdkCall("Grep", { pattern: ".", path: ".", output_mode: "files_with_matches" }),
    propose(dropsSteps),
    propose(edit("x".repeat(2000))),
    propose(edit(LESSON)),
  );
  const world = await worldWithApps(script, "door", "till");
  const args = ["my apps", "--tune", "--hold-out", "till", "--repeats", "1"];

  const result = await world.calibrate(...args);

  expect(result).toMatchObject({
    exitCode: 0,
    trials: 4,
    detection: { caught: 0, missed: 2, falseAlarms: 0 },
    kindness: { letThrough: { count: 2, of: 2 } },
    tuning: {
      learnedFrom: ["door/broken", "door/fixed"],
      comparison: { before: { detection: { caught: 0 } }, after: { detection: { caught: 1, falseAlarms: 0 } } },
    },
  });
  const { diffFile, prompts } = result.tuning.offer;
  expect(applyPatch(original, readFileSync(diffFile, "utf8"))).toBe(
    readFileSync(join(prompts, "evaluator.md"), "utf8"),
  );
  expect(readFileSync(PROMPT, "utf8")).toBe(original);

  const tuning = world.requests.filter(({ text }) => text.includes("propose_change"));
  const [listing, ...answers] = toolResults(tuning.at(-1));
  expect([listing.includes("door-broken-1/review.md"), listing.includes("till")]).toEqual([true, false]);
  expect(answers.join("\n")).toMatch(/Leave the \{\{variables\}\}.*\n.*the most is 1500/s);
  expect([tuning[0].text.includes("SECRET door"), tuning[0].text.includes("SECRET till")]).toEqual([true, false]);
  const testingRequests = world.requests.filter((request) => !tuning.includes(request));
  expect(testingRequests.filter(({ text }) => /SECRET|[/-](broken|fixed)\b/.test(text))).toEqual([]);

  const page = readFileSync(result.report, "utf8");
  expect(page).toContain("&lt;b&gt;doubles");
  const { transcript } = result.disagreements[0];
  expect([existsSync(fileURLToPath(transcript)), new URL(transcript).hash]).toEqual([
    true,
    "#/transcripts/round-1.qa.batch-1",
  ]);

  const asked = world.requests.length;
  expect((await world.calibrate(...args)).tuning).toEqual(result.tuning);
  expect(world.requests.length).toBe(asked);
});

test("a change that does no better is not offered", async () => {
  const world = await worldWithApps(evaluatorWith(propose(edit("Be careful."))), "door", "till");
  const { tuning, dir } = await world.calibrate("my apps", "--tune", "--only", "broken", "--repeats", "1");
  expect([tuning.comparison.isBetter, tuning.offer]).toEqual([false, undefined]);
  expect(readdirSync(dir).filter((name) => name.endsWith(".diff"))).toEqual([]);
});

test("a refused key or a spent cap pauses it with no trial counted, and the same command goes on", async () => {
  const world = await worldWithApps((_, response) => reject(response, 401, "invalid x-api-key"), "door");
  const args = ["my apps", "--only", "broken", "--dir", "out"];
  expect(await world.calibrate(...args)).toMatchObject({
    exitCode: 3,
    trials: 0,
    reason: expect.stringMatching(/key/),
  });

  world.script = evaluatorWith();
  const capped = await world.calibrate(...args, "--budget", "0.000001");
  expect(capped).toMatchObject({ exitCode: 3, trials: 0, reason: expect.stringMatching(/cap .* is spent/) });

  const done = await world.calibrate(...args);
  expect(done).toMatchObject({ exitCode: 0, trials: 2, steadiness: { flipped: { count: 0, of: 1 } } });
  expect(done.spendUsd).toBeCloseTo(done.cost.usd, 9);
  expect(await world.calibrate(...args, "--model", "another")).toMatchObject({
    exitCode: 2,
    error: expect.stringMatching(/another model/),
  });
});

test("an app that does not start is left out, and is no verdict on the evaluator", async () => {
  const world = await worldWithApps(evaluatorWith(), "door", "till");
  writeFiles(world.cwd, { "my apps/till/app/whetstone-app.yaml": "services: { web: { start: exit 1 } }" });
  expect(await world.calibrate("my apps", "--only", "broken", "--repeats", "1")).toMatchObject({
    exitCode: 0,
    detection: { missed: 1 },
    unfinished: [{ app: "till/broken", kind: "unusable" }],
  });
});

test("the user's marks on a run become a dataset, on that round's own code", async () => {
  const world = await worldWithApps(happyScenes);
  await world.build();
  const journal = await Journal.open(world.runDir(), world.clock);
  const mark = (about) => journal.append({ type: "marked", mark: { round: 1, reason: "It is slow.", ...about } });
  mark({ about: "verdict", criterion: "F1.1", shouldPass: false });
  mark({ about: "score", dimension: "design", score: 3 });
  journal.close();
  writeFiles(world.dir, { "server.js": "process.exit(1)" });

  world.script = evaluatorWith();
  const { disagreements, kindness } = await world.calibrate("marks", "--repeats", "1");

  expect(disagreements).toMatchObject([
    { kind: "missed", known: "fails: It is slow.", said: expect.stringMatching(/^passed/) },
    { kind: "score", subject: "design", known: "3" },
  ]);
  expect(kindness.dimensions.find(({ dimension }) => dimension === "design").bias).toBe(5);
});
