import { expect, test } from "vitest";
import { modeNamed } from "./registry.ts";

/** A crew that notes the key of each call, and answers from `replies`. */
async function play(mode, replies, job = {}) {
  const keys = [];
  const role = new Proxy(
    {},
    {
      get:
        (_, method) =>
        (key, ...args) => {
          if (typeof key === "string" && method !== "nextRound") keys.push(key);
          return replies[method]?.(key, ...args);
        },
    },
  );
  const ending = await modeNamed(mode).run(new Proxy({}, { get: () => role }), {
    brief: "b",
    talks: 3,
    iterations: 3,
    ...job,
  });
  return { keys, ending };
}
const moves =
  (...list) =>
  () =>
    list.shift();

test("continuous pays for no build in a round that only retests", async () => {
  const { keys } = await play("continuous", { nextRound: moves("build", "retest", "stop") });
  expect(keys).toEqual(["plan", "round-1/build", "round-1/notes", "round-1/qa", "round-2/notes", "round-2/qa"]);
});

test("sprints talk until they agree, and only then build", async () => {
  const { keys } = await play("sprints", {
    cutIntoSprints: () => [{ key: "s" }],
    answer: (key) => ({ answer: { agreed: key.endsWith("2") } }),
    settle: (_, sprint) => sprint,
    nextRound: moves("build", "stop"),
  });
  expect(keys.slice(2, 8)).toEqual([
    "s/proposal-1",
    "s/answer-1",
    "s/proposal-2",
    "s/answer-2",
    "s/contract",
    "s/round-1/build",
  ]);
});

test.each([
  ["a preference in both orders beats the scores", (_, first, second) => Math.min(first.round, second.round), 1],
  ["a judge who always takes the first shown leaves it to the scores", (_, first) => first.round, 2],
])("design: %s", async (_, compare, winner) => {
  const critique = (round, big, small) => ({
    round,
    opinion: {
      quality: { score: big },
      originality: { score: big },
      craft: { score: small },
      functionality: { score: small },
    },
  });
  const { ending } = await play("design", {
    critique: moves(critique(1, 3, 3), critique(2, 8, 4), critique(3, 5, 9)),
    finalists: (all) => all,
    compare,
    crown: (best) => best.round,
  });
  expect(ending).toBe(winner);
});
