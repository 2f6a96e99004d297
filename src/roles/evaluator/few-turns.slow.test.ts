import { readdirSync } from "node:fs";
import { expect, test, vi } from "vitest";
import {
  building,
  counterFiles,
  handOver,
  happyScenes,
  score,
  scoring,
  screenshot,
  testing,
  write,
} from "../../../test/support/counter.ts";
import { createWorld, toolResults, writeFiles } from "../../../test/support/world.ts";
import { sendTurn } from "../../app/fakes/scripted-reply.ts";
import { call } from "../../demo/scenes.ts";
import { verdictInWorkspace } from "../../domain/state/status.ts";
import { readRun } from "../../run/store/state.ts";

const together = (...turns) => ({ calls: turns.flatMap(({ calls }) => calls) });
const bug = { title: "A click adds two", observed: "It adds two.", cause: "The handler." };
const requestsAbout = (world, cue) => world.requestsOf("evaluator").filter(({ text }) => text.includes(cue));

test("someone's app is marked, tested and scored in one conversation, in which no step is typed twice", async () => {
  const checks = [
    { criterion: "F1.1", steps: ["!click button=Add", "?text #n | equals=1"] },
    { criterion: "F1.2", steps: ["?text h1 | Counter"] },
    { criterion: "F1.3", steps: ["!clack button=Add", "?not text #n | equals=0"] },
  ];
  const world = await createWorld([
    testing(
      1,
      together(
        call("mark_criteria", { marks: [{ id: "F1.2", kind: "content" }] }),
        call("save_checks", { checks }),
        call("browser", { steps: ["click button=Plus", "!click button=Add", "?text #n | above=3"] }),
      ),
      together(
        call("mark_criteria", { marks: [{ id: "F1.1", kind: "judged" }] }),
        call("browser", { resume: true, steps: ["click button=Add"], show: "screenshot" }),
        call("save_checks", {
          checks: [
            { from: "D2", fix: { 1: "!click button=Add" } },
            { criterion: "F1.4", from: "browser" },
          ],
        }),
        call("file_finding", { ...bug, criterion: "F1.1", check: { from: "D1" } }),
        score(),
      ),
      score(),
    ),
    {
      role: "evaluator",
      cue: /^# Round 1: loose ends/m,
      turns: [together(call("save_checks", { checks }), call("done")), call("done")],
    },
  ]);
  writeFiles(world.cwd, {
    "site/index.html": counterFiles({ step: 2 })["index.html"],
    "list.txt": "A click adds one.\nIt has a heading.\nA click changes the number.\nClicks add up.",
    "brief.txt": "A tally for doormen.",
    "settings.yaml": "sweepSeconds: 0",
  });
  const flags = ["--criteria", "list.txt", "--brief", "brief.txt", "--config", "settings.yaml", "--json"];
  const { stdout } = await world.cli(["qa", "site", ...flags]);
  expect(JSON.parse(stdout).criteria).toMatchObject({ passed: 3, failed: 1, unverified: 0 });
  expect(world.events("check-saved").at(-1).stored.check).toMatchObject({
    title: "A click adds one.",
    steps: [{ do: "click", target: "button=Add", proves: true }, { equals: "1" }],
  });

  // A call that is refused keeps the turn going, so that its author hears of it.
  const [tests, reads] = [requestsAbout(world, "Round 1: test"), requestsAbout(world, "Round 1: loose ends")];
  expect([tests.length, reads.length, world.requests.length]).toEqual([3, 2, 5]);
  expect(toolResults(tests[2])[3]).toContain("too late for F1.1");
  expect(toolResults(reads[1])[0]).toContain("for another evaluator's task");

  const prefixOf = ({ body }) => {
    const blocks = body.messages[0].content;
    return [body.tools, body.system, blocks.slice(0, blocks.findIndex((block) => block.cache_control) + 1)];
  };
  expect(prefixOf(reads[0])).toEqual(prefixOf(tests[0]));
  expect(JSON.stringify(prefixOf(reads[0])[2])).toMatch(/A tally for doormen.*name=\\"Add.*n\.textContent\+2/);
  // The service refuses a request with more than four.
  for (const { text } of world.requests) expect(text.split('"cache_control"').length - 1).toBeLessThanOrEqual(4);
});

test("checks are replayed while the rest of the reply is still being written, and only once", async () => {
  const save = (criterion, ...steps) => call("save_checks", { checks: [{ criterion, use: "begun", steps }] });
  const reply = together(
    call("save_setup", { name: "begun", steps: ["click button=Add"] }),
    save("F1.1", "!click button=Add", "?text #n | equals=2"),
    save("F1.2", "click button=Add", "!click button=Add", "?text #n | equals=3"),
    screenshot,
    score(),
  );
  const world = await createWorld(async (request, response) => {
    if (request.body.messages.some(({ role }) => role === "assistant")) return { text: "Done." };
    if (!JSON.stringify(request.body).includes("Round 1: test")) return call("done");
    let events = "";
    const gather = (text = "") => (events += text);
    sendTurn(reply, { ...request.body, tokens: request.tokens }, { writeHead() {}, write: gather, end: gather });
    const afterChecks = [...events.matchAll(/event: content_block_start/g)].at(-2).index;
    response.writeHead(200, { "content-type": "text/event-stream" }).write(events.slice(0, afterChecks));
    await vi.waitUntil(() => pictures().length === 2, 60_000);
    response.end(events.slice(afterChecks));
  });
  const pictures = () =>
    readdirSync(world.runDir(), { recursive: true }).filter((name) => name.endsWith("-before.jpg"));
  writeFiles(world.cwd, {
    "site/index.html": counterFiles()["index.html"],
    "list.txt": "A click adds one.\nClicks add up.",
    "settings.yaml": "sweepSeconds: 0",
  });
  const { stdout } = await world.cli(["qa", "site", "--criteria", "list.txt", "--config", "settings.yaml", "--json"]);
  expect(JSON.parse(stdout).criteria).toMatchObject({ passed: 2, failed: 0, unverified: 0 });
  expect(pictures()).toHaveLength(2);
});

test("a known issue whose check expects that nothing is lost closes when it is repaired", async () => {
  const page = (onClick) => ({
    ...counterFiles(),
    "index.html": `${counterFiles()["index.html"]}<input aria-label=Note><button onclick="${onClick}">Help</button>`,
  });
  const steps = ["fill label=Note | Kept", "!click button=Help", "?value label=Note | Kept"];
  const world = await createWorld([
    building(1, write(page("previousSibling.value = ''")), handOver()),
    scoring(1, call("file_finding", { ...bug, title: "Help wipes a note", check: { steps } }), screenshot, score()),
    building(2, write(page("")), handOver()),
    ...happyScenes,
  ]);
  expect((await world.build()).summary).toMatchObject({ outcome: "passed", rounds: 2 });
  expect(verdictInWorkspace(readRun(world.runDir()).history)).toMatchObject({ knownIssues: [], fixed: [{ id: "B1" }] });
});

test("a later round shows the repair and the earlier scores, and a mended finding's check settles its criterion", async () => {
  const steps = ["!click button=Add", "?text #n | equals=1"];
  const looks = Array.from({ length: 12 }, (_, index) => call("source", { find: [`word ${index}`] }));
  const world = await createWorld([
    building(1, write(counterFiles({ step: 2 })), handOver()),
    building(2, write(counterFiles()), handOver()),
    testing(1, together(call("file_finding", { ...bug, criterion: "F1.1", check: { steps } }), call("done"))),
    scoring(1, ...looks, together(screenshot, score(4))),
    ...happyScenes,
  ]);
  const { summary } = await world.build();
  expect(summary).toMatchObject({ outcome: "passed", rounds: 2 });
  expect([requestsAbout(world, "Round 1: test").length, requestsAbout(world, "Round 2: test").length]).toEqual([1, 0]);
  expect(world.requestsOf("planner")).toHaveLength(1);
  expect(requestsAbout(world, "heard from you")).toEqual([]);
  const [{ text }] = requestsAbout(world, "Round 2: journeys");
  expect(text).toMatch(/What changed since round 1.*\\n-.*textContent\+2.*\\n\+.*textContent\+1/);
  expect(text).toContain("functionality 4: Seen.");
});
