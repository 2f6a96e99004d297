import { expect, test } from "vitest";
import { building, counterFiles, fileBug, handOver, happyScenes, testing, write } from "../../test/support/counter.ts";
import { createWorld, reject } from "../../test/support/world.ts";
import { nextTurn } from "../demo/scenes.ts";

const withoutMarks = (value) =>
  JSON.stringify(value, (key, each) => {
    if (key === "cache_control") return undefined;
    // The SDK wraps a text in a block when it needs somewhere to put a mark.
    return key === "content" && typeof each === "string" ? [{ type: "text", text: each }] : each;
  });

test("each role's prompt keeps its prefix across requests, turns, rounds and a resume", async () => {
  const scenes = [
    building(1, write(counterFiles({ step: 2 })), { text: "Shall I hand over?" }, handOver()),
    testing(1, fileBug()),
    building(2, write(counterFiles()), handOver()),
    ...happyScenes,
  ];
  let isRejected = false;
  const world = await createWorld((request, response) => {
    if (isRejected || !JSON.stringify(request.body).includes("# Round 2")) return nextTurn(scenes, request);
    isRejected = true;
    return reject(response, 401, "Expired");
  });
  expect((await world.build()).summary.outcome).toBe("paused");
  const { summary } = await world.resume();
  expect(summary, summary.reason).toMatchObject({ outcome: "passed", rounds: 2 });

  const prefixesOf = (requests) => new Set(requests.map(({ body }) => JSON.stringify([body.tools, body.system])));
  for (const role of ["planner", "generator"]) expect(prefixesOf(world.requestsOf(role)).size, role).toBe(1);
  // A round's evaluators share their tools, to which a later round adds those for earlier findings.
  const firstRound = world.requestsOf("evaluator").filter(({ text }) => text.includes("# Round 1"));
  expect(new Set(firstRound.map(({ headers }) => headers["x-claude-code-session-id"])).size).toBeGreaterThan(1);
  expect(prefixesOf(firstRound).size).toBe(1);
  expect(new Set(world.requestsOf("evaluator").map(({ body }) => JSON.stringify(body.system))).size).toBe(1);

  const generator = world.requestsOf("generator").map(({ body }) => body.messages);
  for (const [index, messages] of generator.slice(1).entries()) {
    // The rejected request's last message is the one that the resume adds to.
    const before = generator[index].slice(0, messages.length > generator[index].length ? undefined : -1);
    expect(withoutMarks(messages.slice(0, before.length))).toBe(withoutMarks(before));
  }

  for (const { text, role } of world.requests) {
    expect(text.includes('"ttl":"1h"'), "only the generator waits out a QA").toBe(role === "generator");
    expect(text).toContain("cache_control");
    expect(text).not.toContain("DeferredToolPlaceholder");
  }
  for (const { text } of world.requestsOf("planner")) expect(text).not.toMatch(/curl|Downloaded files|# Environment/);
});
