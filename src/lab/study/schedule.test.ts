import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { follow } from "./schedule.ts";

const sleep = async () => {};

test("a stage waits for the one before it, and no more than `parallel` jobs are under way", async () => {
  const [running, seen] = [new Set(), []];
  const attempt = async (job) => {
    seen.push([...running.add(job)].join(""));
    await tick();
    running.delete(job);
    return "done";
  };
  expect(await follow({ stages: [["a"], ["b", "c", "d"]], parallel: 2 }, { attempt, sleep })).toBe("finished");
  expect(seen).toEqual(["a", "b", "bc", "cd"]);
});

test("a fault is tried again, and one job that keeps failing does not hold up the rest", async () => {
  const tried = [];
  const attempt = async (job) => (tried.push(job) === 1 || job === "b" ? "faulted" : "done");
  expect(await follow({ stages: [["a", "b", "c"]], parallel: 1 }, { attempt, sleep })).toBe("faulted");
  expect(tried.join("")).toBe("aabbbc");
});

test("when everything fails, not every cell is tried", async () => {
  const tried = new Set();
  const attempt = async (job) => tried.add(job) && "faulted";
  expect(await follow({ stages: [[..."abcdefgh"]], parallel: 1 }, { attempt, sleep })).toBe("faulted");
  expect([...tried].join("")).toBe("abc");
});

test("a cheap cell does not overtake one that the cap cannot cover", async () => {
  const tried = [];
  const attempt = async (job) => (tried.push(job) && job === "dear" ? "unfunded" : "done");
  expect(await follow({ stages: [["a", "dear", "cheap"]], parallel: 1 }, { attempt, sleep })).toBe("unfunded");
  expect(tried).toEqual(["a", "dear"]);
});

test("a stop is thrown only once the other jobs have stopped", async () => {
  const ended = [];
  const attempt = async (job) => {
    if (job === "a") throw new Error("stopped");
    await tick();
    return ended.push(job) && "done";
  };
  await expect(follow({ stages: [[..."abc"]], parallel: 2 }, { attempt, sleep })).rejects.toThrow("stopped");
  expect(ended).toEqual(["b"]);
});

test("a schedule stops for money only when what is left cannot cover the next cell", async () => {
  const cell = fc.record({ cap: fc.integer({ min: 1, max: 9 }), used: fc.nat(9), asks: fc.nat(2), takes: fc.nat(3) });
  const study = [fc.array(cell, { maxLength: 8 }), fc.nat(40), fc.integer({ min: 1, max: 4 })];
  const property = fc.asyncProperty(...study, async (cells, budget, parallel) => {
    let left = budget;
    const done = [];
    const ticks = async (count) => {
      for (let each = 0; each < count; each++) await tick();
    };
    const attempt = async (job) => {
      const { cap, used, asks, takes } = cells[job];
      const isCovered = cap <= left;
      if (isCovered) left -= cap;
      await ticks(isCovered ? takes : asks);
      if (!isCovered) return "unfunded";
      left += cap - Math.min(used, cap);
      return done.push(job) && "done";
    };
    const stop = await follow({ stages: [cells.map((_, index) => index)], parallel }, { attempt, sleep });
    const rest = cells.filter((_, index) => !done.includes(index));
    expect(new Set(done).size).toBe(done.length);
    expect(stop).toBe(rest.length === 0 ? "finished" : "unfunded");
    if (rest.length > 0) expect(rest.some(({ cap }) => cap > left)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
