import { expect, test } from "vitest";
import { soloing, write } from "../../test/support/counter.ts";
import { createWorld, filesHolding, KEY, reject } from "../../test/support/world.ts";

test.each([
  [401, `invalid x-api-key ${KEY}`, /401: invalid x-api-key \[key\].*Set a valid key/],
  [403, "forbidden", /403.*permission/],
  [400, "Your credit balance is too low", /credit balance.*Add credit/],
  [404, "model: claude-nope", /claude-nope.*resume --model/],
])("a %i (%s) pauses at once with the cause and the remedy, and costs no round", async (status, message, reason) => {
  const world = await createWorld((_, response) => reject(response, status, message));
  const { summary } = await world.build({ mode: "solo" });
  expect(summary).toMatchObject({ outcome: "paused", reason: expect.stringMatching(reason), rounds: 0, spendUsd: 0 });
  // The SDK asks once more after a 404, in case streaming is what is missing.
  expect(world.requests).toHaveLength(status === 404 ? 2 : 1);
  expect(filesHolding(world.store, KEY)).toEqual([]);

  world.script = [soloing(write({ "index.html": "hello" }))];
  expect((await world.resume({ model: "claude-sonnet-5-6" })).summary.outcome).toBe("built");
  expect(world.requests.at(-1).body.model).toBe("claude-sonnet-5-6");
});
