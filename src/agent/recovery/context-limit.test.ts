import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  asksForSummary,
  DONE,
  FACTS,
  inOrder,
  occurrences,
  openAgentWorld,
  sessionOf,
  sized,
  TASK,
  times,
} from "../../../test/support/agent.ts";
import { bash } from "../../../test/support/counter.ts";
import { toolResults } from "../../../test/support/world.ts";
import { call } from "../../demo/scenes.ts";

const withContext = (context, contextLimit) => ({ settings: { roles: { generator: { context, contextLimit } } } });
const summarising = (script) => (request, response) =>
  asksForSummary(request) ? { text: "<summary>Some work was done.</summary>" } : script(request, response);
const handoff = call("write_handoff", { state: "The lamp is lit.", decisions: ["Oil."], nextSteps: ["Add stairs."] });
const work = bash("echo $((6 * 7))old");
// Longer than a hook may add to a conversation.
const LONG_TASK = `${TASK}\n${"A line of the spec.\n".repeat(1000)}Open finding B7.`;

test.each([30_000, 120_000])(
  "after compaction at %i tokens, the next request holds the task and notes",
  async (limit) => {
    const script = inOrder(work, work, sized(work, limit - 2000), sized(work, limit + 2000), work, DONE);
    const world = await openAgentWorld(summarising(script), withContext("compact", limit));
    world.note("Paint it red.");
    expect(await world.assign({ task: LONG_TASK })).toBe("finished");
    expect(world.requests.map(asksForSummary)).toEqual([false, false, false, false, true, false, false]);
    const next = world.requests[5];
    for (const part of ["Some work was done.", TASK, "Open finding B7.", "Paint it red."]) {
      expect(occurrences(next, part), part).toBe(1);
    }
    expect(world.sessions()).toBe(1);
  },
);

test("at its limit a role writes a handoff, and a fresh one takes over with the task and notes", async () => {
  const script = inOrder(handoff, sized(work, 19_000), sized(work, 400_000), sized(handoff, 400_000), work, DONE);
  const world = await openAgentWorld(script, withContext("reset", 20_000));
  world.note("Paint it red.");
  expect(await world.assign()).toBe("finished");
  expect(toolResults(world.requests[1])[0]).toContain("There is still room");
  expect(world.requests.map((request) => occurrences(request, "Your context is full"))).toEqual([0, 0, 0, 1, 0, 0]);

  const [written, ...others] = world.events("handoff-written");
  expect([written.by, others]).toEqual(["agent", []]);
  expect(written.markdown).toMatch(/State\s+The lamp is lit.*Decisions\s+- Oil.*Next steps\s+- Add stairs/s);
  expect(readFileSync(join(world.exchange, "handoffs/generator.md"), "utf8")).toBe(written.markdown);

  const fresh = world.requests[4];
  expect(sessionOf(fresh)).not.toBe(sessionOf(world.requests[0]));
  for (const part of ["The lamp is lit.", FACTS, TASK, "Paint it red."]) expect(fresh.text).toContain(part);
  expect(fresh.text).not.toContain("42old");
  expect(fresh.body.tools).toEqual(world.requests[0].body.tools);
});

test.each([
  ["ends its turn", [DONE]],
  ["works on", times(3, work)],
])("the harness writes the handoff of a role that is asked for one and %s", async (_, instead) => {
  const world = await openAgentWorld(inOrder(sized(work, 21_000), ...instead, DONE), withContext("reset", 20_000));
  expect(await world.assign()).toBe("finished");
  expect(world.events("handoff-written")).toMatchObject([{ by: "harness", markdown: FACTS }]);
  expect(world.requests.at(-1).text).toContain(FACTS);
  expect(world.requests).toHaveLength(instead.length + 2);
});

test("a fresh conversation that is killed before its first reply still gets the task and the handoff", async () => {
  const killed = () => void world.stop();
  const script = inOrder(sized(work, 21_000), handoff, killed, killed, killed, DONE);
  const world = await openAgentWorld(script, withContext("reset", 20_000));
  for (const loseTranscript of [false, true, true]) {
    expect(await world.assign()).toBe("paused: It was stopped.");
    await world.restart();
    if (loseTranscript) rmSync(world.agentHome, { recursive: true });
  }
  expect(await world.assign()).toBe("finished");
  expect(world.requests).toHaveLength(6);
  for (const request of world.requests.slice(2)) {
    expect(request.text).toContain(TASK);
    expect(occurrences(request, "The lamp is lit.")).toBe(1);
  }
});

test("compaction after compaction resets from a handoff, and then pauses", async () => {
  const world = await openAgentWorld(
    summarising(() => sized(work, 60_000)),
    withContext("compact", 50_000),
  );
  expect(await world.assign()).toMatch(/^paused: .*fills again.*contextLimit/);
  expect(world.sessions()).toBe(2);
  expect(world.events("handoff-written")).toHaveLength(1);
  expect(world.requests.length).toBeLessThan(25);
});

test("handoff after handoff pauses too", async () => {
  const script = ({ body }) =>
    sized(JSON.stringify(body.messages).includes("context is full") ? handoff : work, 30_000);
  const world = await openAgentWorld(script, withContext("reset", 20_000));
  expect(await world.assign()).toMatch(/^paused: .*fills again.*contextLimit/);
  expect(world.sessions()).toBeLessThanOrEqual(6);
});

test("compactions with work between them go on", async () => {
  const stretch = [work, work, work, sized(work, 60_000)];
  const script = inOrder(...times(5, stretch).flat(), DONE);
  const world = await openAgentWorld(summarising(script), withContext("compact", 50_000));
  expect(await world.assign()).toBe("finished");
  expect([world.requests.filter(asksForSummary).length, world.sessions()]).toEqual([5, 1]);
});

test("a note arrives with the next request, once, also during the last reply and between assignments", async () => {
  const noting = (text, turn) => () => {
    world.note(text);
    return turn;
  };
  const world = await openAgentWorld(inOrder(noting("Note one", work), work, noting("Note two", DONE), DONE));
  expect(await world.assign({ key: "round-1" })).toBe("finished");
  world.note("Note three");
  expect(await world.assign({ key: "round-2" })).toBe("finished");
  expect(await world.assign({ key: "qa", role: "evaluator", conversation: "qa" })).toBe("finished");
  const heard = world.requests.map((request) =>
    ["one", "two", "three"].map((name) => occurrences(request, `Note ${name}`)).join(""),
  );
  expect(heard).toEqual(["000", "100", "100", "110", "111", "111"]);
  expect(toolResults(world.requests[1])).toEqual(["42old"]);
  expect(world.requests[1].text).not.toContain("API Error");
});
