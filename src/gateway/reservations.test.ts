import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { gatewayTo, post, whole } from "../../test/support/gateway.ts";

/** Each conversation has a token of its own, and the service answers nothing until it is told to. */
async function conversations(budget, usage) {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const answer = async (request, response) => {
    await released;
    await sleep(5);
    whole(usage)(request, response);
  };
  const world = await gatewayTo(answer, { budget });
  const limit = () => (world.usd() >= budget ? { kind: "cap", message: "Spent." } : undefined);
  return {
    ...world,
    release,
    admit: () => world.gateway.admit("evaluator", limit),
    sent: (count) => vi.waitFor(() => expect(world.received).toHaveLength(count), 30_000),
  };
}

const asking = (max_tokens, system = "") => ({
  body: JSON.stringify({ model: "claude-opus-5-6", max_tokens, system }),
});
const DOLLAR_OF_OUTPUT = [asking(50_000), { input_tokens: 1, output_tokens: 50_000 }];
const DOLLAR_OF_PROMPT = [
  asking(1, "word".repeat(100_000)),
  { cache_creation_input_tokens: 200_000, output_tokens: 1 },
];

test.each([
  [5, "replies", ...DOLLAR_OF_OUTPUT],
  [200, "replies", ...DOLLAR_OF_OUTPUT],
  [20, "prompts", ...DOLLAR_OF_PROMPT],
])("%d conversations at once with dear %s pass the cap by less than one reply", async (count, _, request, usage) => {
  const { admit, sent, release, usd } = await conversations(3.5, usage);
  const replies = Promise.all(Array.from({ length: count }, () => post(admit(), request)));
  await sent(4);
  release();
  const statuses = (await replies).map(({ status }) => status).sort();
  expect(statuses).toEqual([...Array(4).fill(200), ...Array(count - 4).fill(402)]);
  expect(usd()).toBeCloseTo(4, 2);
});

test("a request that only reservations stand in the way of waits, and is then served", async () => {
  const { admit, sent, release } = await conversations(1, { input_tokens: 10, output_tokens: 10 });
  const clients = Array.from({ length: 30 }, admit);
  const replies = Promise.all(clients.map((client) => post(client, asking(128_000))));
  await sent(1);
  release();
  expect((await replies).map(({ status }) => status)).toEqual(Array(30).fill(200));
  expect(clients.filter(({ failure }) => failure)).toEqual([]);
});

test("a waiting request ends with its token, and a revoked one in flight frees its money", async () => {
  const { admit, sent, release, received } = await conversations(1);
  const [first, second, third] = [admit(), admit(), admit()];
  const ask = (client, name) => post(client, asking(128_000, name)).then(({ status }) => status, String);
  const inFlight = ask(first, "first");
  await sent(1);
  const [dropped, served] = [ask(second, "second"), ask(third, "third")];
  // Counting is free, so it does not wait.
  const counted = post(second, { path: "/v1/messages/count_tokens", ...asking(1, "count") }).catch(String);
  await sent(2);
  second.revoke();
  expect(await dropped).not.toBe(200);
  first.revoke();
  await sent(3);
  release();
  expect(await served).toBe(200);
  await Promise.all([inFlight, counted]);
  expect(received.map(({ body }) => JSON.parse(body).system)).toEqual(["first", "count", "third"]);
});
