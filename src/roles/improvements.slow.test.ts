import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import {
  bash,
  building,
  counterFiles,
  countingSteps,
  fileBug,
  handOver,
  happyScenes,
  saveCheck,
  score,
  scoring,
  screenshot,
  testing,
  write,
} from "../../test/support/counter.ts";
import { createWorld, toolResults } from "../../test/support/world.ts";
import { call } from "../demo/scenes.ts";
import { restore } from "../run/resume/restore.ts";

const COMMIT = "git add -A; git commit -qm Work";
const read = (world, name) => readFileSync(join(world.dir, name), "utf8");
const taskOf = (world, round) =>
  world.requestsOf("generator").find(({ text }) => text.includes(`# Round ${round}: `)).text;

/** The counter, with a further button for each label that adds the given amount. */
function withButtons(buttons, step = 1) {
  const more = Object.entries(buttons).map(
    ([label, by]) => `<button onclick="n.textContent=+n.textContent+${by}">${label}</button>`,
  );
  return write({ ...counterFiles(), "index.html": counterFiles({ step })["index.html"] + more.join("") });
}
const story = (label, by) => ({ text: `A click on ${label} adds ${by}.` });
const proving = (criterion, label, by) => saveCheck(countingSteps(label, String(by)), criterion);
const knownIssue = (label, by) =>
  fileBug(countingSteps(label, String(by)), { criterion: undefined, title: `${label} is wrong` });
const missing = (round) => scoring(round, screenshot, score(8, { missed: ["Counting a whole coach at once"] }));
const extendBy = (...stories) =>
  call("extend_spec", { features: [{ title: "Groups", description: "Many at once.", stories }] });
const extending = (...turns) => ({ role: "planner", cue: /^# Extend the spec/m, turns });

test("what the generator adds is tested, what QA missed is built, and then known issues are repaired", async () => {
  const added = [story("Pair", 2), story("Pair", 2), { text: "It wakes the doorman's pager." }];
  const world = await createWorld([
    building(1, withButtons({ Pair: 2, Dozen: 11 }), handOver({ added })),
    testing(
      1,
      saveCheck(),
      proving("A1.1", "Pair", 2),
      screenshot,
      call("cannot_test", { criterion: "A1.2", reason: "No pager." }),
      knownIssue("Dozen", 12),
    ),
    missing(1),
    extending(extendBy(...Array(26).fill(story("Coach", 50))), extendBy(story("Coach", 50))),
    building(2, withButtons({ Pair: 2, Dozen: 11, Coach: 50 }), handOver()),
    testing(2, proving("F3.1", "Coach", 50)),
    building(3, withButtons({ Pair: 2, Dozen: 12, Coach: 50 }), handOver()),
    ...happyScenes,
  ]);
  const { summary, history } = await world.build();

  expect(summary).toMatchObject({ outcome: "passed", rounds: 3, criteria: { passed: 3, waived: 1, unverified: 0 } });
  expect(summary.reason).toBe("Round 3 met every criterion and score.");
  expect(history.ledger.waivers.get("A1.2")).toContain("No pager.");
  const planner = world.requestsOf("planner").at(-1);
  expect(planner.text).toContain("Counting a whole coach at once");
  expect(toolResults(planner)[0]).toContain("there is room for 25");
  expect(taskOf(world, 2)).toMatch(/# Round 2: extend.*F3\.1 A click on Coach adds 50.*B1 Dozen is wrong/);
  expect(taskOf(world, 3)).toMatch(/# Round 3: known issues.*B1 Dozen is wrong/);
  expect(read(world, "index.html")).toContain("+12");

  // The first round is held to its own spec, which did not have the extension.
  const restored = await restore(world, world.runDir(), "1");
  expect(restored.summary).toMatchObject({ outcome: "passed", criteria: { passed: 2, unverified: 0 } });
});

test("an extension that does not pass leaves the round that did, with its spec, checks and tests, across a pause", async () => {
  const amended = call("retarget_check", { id: "C1", reason: "Renamed.", steps: countingSteps("Plus") });
  const world = await createWorld([
    building(1, write({ ...counterFiles(), "a note.txt": "Kept." }), bash(COMMIT), handOver()),
    missing(1),
    extending(extendBy(story("Coach", 50), story("Bus", 20))),
    building(
      2,
      withButtons({ Coach: 50, Bus: 19, Dozen: 11 }),
      bash(`sed -i 's/>Add</>Plus</' index.html; mv 'a note.txt' coach.txt; ${COMMIT}`),
      handOver({ assumptions: ["A coach seats fifty."] }),
    ),
    testing(
      2,
      amended,
      proving("F2.1", "Coach", 50),
      fileBug(countingSteps("Bus", "20"), { criterion: "F2.2" }),
      knownIssue("Dozen", 12),
    ),
    ...happyScenes,
  ]);
  const stop = new AbortController();
  const onEvent = ({ type, round }) => type === "round-started" && round === 3 && stop.abort();
  const paused = await world.build({ rounds: 3 }, { signal: stop.signal, onEvent });
  expect(paused.summary.outcome).toBe("paused");
  expect(JSON.stringify(paused.overview.sections)).toContain("Round 1 passed: whetstone restore 1");
  expect(readdirSync(join(world.dir, "e2e/checks"))).toHaveLength(4);

  const { summary, history, overview } = await world.resume();
  expect(summary).toMatchObject({ outcome: "passed", rounds: 3, criteria: { passed: 1, failed: 0, unverified: 0 } });
  expect(summary.reason).toBe("Round 1 met every criterion and score. The extension from round 2 on was set aside.");
  expect(existsSync(join(world.dir, "coach.txt"))).toBe(false);
  const git = await execa("git", ["show", "HEAD:a note.txt"], { cwd: world.dir, env: world.env, extendEnv: false });
  expect(git.stdout).toBe("Kept.");
  expect(readdirSync(join(world.dir, "e2e/checks"))).toEqual(["a-click-adds-one.yaml"]);
  expect(read(world, "e2e/checks/a-click-adds-one.yaml")).not.toContain("Plus");
  expect(read(world, "e2e/spec.json")).not.toContain("Coach");
  expect(readFileSync(join(world.runDir(), "exchange/spec.md"), "utf8")).not.toContain("Coach");
  expect(history.ledger.amendments).toEqual([]);
  const told = JSON.stringify(overview.sections);
  expect(told).toMatch(/set aside, and perhaps in this one too","items":\[\{[^}]*B2 Dozen is wrong/);
  expect(told).not.toMatch(/B1 |seats fifty/);

  // The extension is not lost, and is not passed off as sound.
  const restored = await restore(world, world.runDir(), "3");
  expect(restored.summary).toMatchObject({ outcome: "failed", criteria: { passed: 2, failed: 1 } });
});

test.each([
  ["the cap", { usage: { input_tokens: 100_000_000 } }, /too little|cap of \$50\.00 is spent\.$/],
  ["the deadline", undefined, /The deadline has passed\.$/],
])("%s, met halfway through an extension, ends the run on the round that passed", async (_, cost, reason) => {
  const until = Date.now() + 20 * 3_600_000;
  const overrun = () => {
    if (!cost) world.clock.waitUntil(until, new AbortController().signal);
    return { ...bash(cost ? "true" : "sleep 60"), ...cost };
  };
  const world = await createWorld([
    missing(1),
    extending(extendBy(story("Coach", 50))),
    building(2, write({ "index.html": "half done" }), overrun, bash("true")),
    ...happyScenes,
  ]);
  const { summary } = await world.build({}, { until });
  expect(summary).toMatchObject({ outcome: "passed", criteria: { passed: 1, unverified: 0 } });
  expect(summary.reason).toMatch(reason);
  expect(world.requestsOf("planner")[0].text).toMatch(/may spend \$50\.00 and 19 h/);
  expect(read(world, "index.html")).toContain("<button");
});

test("an addition that QA never got round to does not fail a run whose spec is proved", async () => {
  const world = await createWorld([
    building(1, withButtons({ Pair: 2 }), handOver({ added: [story("Pair", 2)] })),
    ...happyScenes,
  ]);
  const { summary } = await world.build({ rounds: 1 });
  expect(summary).toMatchObject({ outcome: "passed", criteria: { passed: 1, waived: 1 } });
});

test("a repair of known issues that breaks the app is set aside, in a mode with stages too", async () => {
  const sprints = call("list_sprints", { list: [{ title: "All", stories: ["F1.1"] }] });
  const world = await createWorld([
    { role: "planner", cue: /^# Cut the spec/m, turns: [sprints] },
    building(1, withButtons({ Dozen: 11 }), handOver()),
    testing(1, saveCheck(), knownIssue("Dozen", 12)),
    building(2, withButtons({ Dozen: 12 }, 3), handOver()),
    ...happyScenes,
  ]);
  const { summary, overview } = await world.build({ mode: "sprints", parts: { contracts: false } });
  expect(summary).toMatchObject({ outcome: "passed", rounds: 3, criteria: { passed: 1, failed: 0 } });
  expect(summary.reason).toContain("The repair of known issues from round 2 on was set aside.");
  expect(read(world, "index.html")).toContain("+11");
  expect(overview.sections.find(({ title }) => title === "Known issues").items).toHaveLength(1);
});
