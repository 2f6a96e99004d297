import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { gatewayTo, post, whole } from "../../test/support/gateway.ts";
import { beginStream, closing, cutAfter, opening, sse, words } from "../../test/support/wire-events.ts";
import { addUsage, NO_USAGE } from "../domain/settings/prices.ts";
import { StreamReader } from "./anthropic/reply.ts";
import { Meter } from "./meter.ts";

const EVERY_KIND = {
  input_tokens: 1000,
  cache_read_input_tokens: 20_000,
  cache_creation_input_tokens: 700,
  cache_creation: { ephemeral_5m_input_tokens: 300, ephemeral_1h_input_tokens: 400 },
};
const streamed = sse(...opening({ ...EVERY_KIND, output_tokens: 1 }), words("Hi"), ...closing(50));

test.each([
  ["a stream", (_, response) => beginStream(response).end(streamed)],
  ["a reply in one piece", whole({ ...EVERY_KIND, output_tokens: 50 })],
])("%s is metered by kind of token", async (_, answer) => {
  const { pass, spent, usd, tokens } = await gatewayTo(answer);
  expect(await (await post(pass)).text()).toContain("Hi");
  expect(Object.keys(NO_USAGE).map(tokens)).toEqual([1000, 50, 20_000, 300, 400]);
  expect(usd()).toBeCloseTo((1000 * 4 + 50 * 20 + 20_000 * 0.2 + 300 * 5 + 400 * 8) / 1e6, 10);
  expect(spent.every((event) => event.role === "app" && !event.estimated)).toBe(true);
  expect(pass).toMatchObject({ replies: 1, failure: undefined, contextTokens: 21_750 });
});

test("a cut stream is charged for what it brought, as an estimate, and does not pass for a whole one", async () => {
  const { pass, spent, tokens } = await gatewayTo(cutAfter(...opening(), words("x".repeat(4000))));
  await expect(post(pass).then((reply) => reply.text())).rejects.toThrow();
  await vi.waitFor(() => expect(spent.at(-1).estimated).toBe(true), 30_000);
  expect([tokens("input"), tokens("output")]).toEqual([100, 1000]);
  expect(pass).toMatchObject({ replies: 0, failure: { kind: "cut" } });
});

const thinking = [opening()[0], { type: "content_block_start", index: 0, content_block: { type: "thinking" } }];
const hidden = (estimated_tokens) => ({
  type: "content_block_delta",
  index: 0,
  delta: { type: "thinking_delta", thinking: "", estimated_tokens },
});

test.each([
  ["by the service's rough count", [hidden(12_000), hidden(null), hidden(8000)], 100, 20_000],
  ["by the time it took where there is no count", [hidden(null)], 100, 5000],
  ["for no more than the reply could hold, after a laptop's sleep", [], 30_000, 64_000],
  ["by the real count once that has come", [hidden(20_000), ...closing(19_321).slice(0, 2)], 100, 19_321],
])("a cut reply's hidden thinking is charged %s", async (_, events, seconds, output) => {
  const times = [0, seconds * 1000];
  const { pass, tokens } = await gatewayTo(cutAfter(...thinking, ...events), { now: () => times.shift() });
  const body = JSON.stringify({ model: "claude-opus-5-6", max_tokens: 64_000 });
  await expect(post(pass, { body }).then((reply) => reply.text())).rejects.toThrow();
  await vi.waitFor(() => expect(tokens("output")).toBe(output), 30_000);
});

test.each([
  [{ type: "ephemeral", ttl: "1h" }, 8],
  [{ type: "ephemeral" }, 5],
])("cache writes of no stated lifetime cost what %j asked for", async (cache_control, dollars) => {
  const { pass, usd } = await gatewayTo(whole({ cache_creation_input_tokens: 1e6, output_tokens: 0 }));
  const system = [{ type: "text", text: '{"ttl":"1h"}', cache_control }];
  await post(pass, { body: JSON.stringify({ model: "claude-opus-5-6", system }) });
  expect(usd()).toBe(dollars);
});

test.each([
  ["anthropic.claude-opus-5-6", 4],
  ["global.anthropic.claude-sonnet-5-6", 2],
  ["global.anthropic.claude-opus-4-6-v1[1m]", 5],
  ["eu.anthropic.claude-haiku-4-5-20251001-v1:0", 1.1],
  ["us.anthropic.claude-opus-4-1-20250805-v1:0", 15],
  ["arn:aws-us-gov:bedrock:us-gov-west-1:1:inference-profile/us-gov.anthropic.claude-opus-5-5", 4.4],
  ["us.anthropic.claude-sonnet-5", 7],
  ["claude-sonnet-4-5@20250929", 3],
])("a cloud's id %s costs %d dollars a million tokens", async (model, dollars) => {
  const settings = { prices: { "claude-sonnet-5": { input: 7, output: 7 } } };
  const { pass, spent } = await gatewayTo(whole({ input_tokens: 1e6, output_tokens: 0 }), { settings });
  await post(pass, { model });
  expect(spent).toMatchObject([{ usd: expect.closeTo(dollars, 8), estimated: false }]);
});

test("a body that names two models is charged for the one that the service will read", async () => {
  const { gateway, spent } = await gatewayTo(whole());
  const body = '{"model":"claude-haiku-5-5","model":"claude-opus-5-6"}';
  await post(
    gateway.admit("generator", () => undefined),
    { body },
  );
  expect(spent).toMatchObject([{ model: "claude-opus-5-6" }]);
});

const uncounted = (usage) => (_, response) =>
  beginStream(response).end(
    sse(
      { type: "message_start", message: { usage } },
      words("x".repeat(400)),
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage },
      { type: "message_stop" },
    ),
  );

test.each([
  ["a stream with no counts", uncounted(undefined)],
  ["a stream that counts zero", uncounted({ input_tokens: 0, output_tokens: 0 })],
  ["a reply in one piece with no counts", whole(null)],
])("%s is charged by its size, as an estimate", async (_, answer) => {
  const { pass, spent, tokens } = await gatewayTo(answer);
  const content = [{ text: "word".repeat(10_000) }, { source: { data: "A".repeat(4_000_000) } }];
  const body = JSON.stringify({ model: "claude-opus-5-6", messages: [{ content }] });
  await (await post(pass, { body })).text();
  expect(tokens("input")).toBeCloseTo(10_000 + 1600, -2);
  expect(tokens("output")).toBeGreaterThan(0);
  expect(spent.at(-1).estimated).toBe(true);
  expect(pass.contextTokens).toBe(tokens("input") + tokens("output"));
});

test("a request that is refused, at once or within its stream, costs nothing", async () => {
  const error = { type: "error", error: { type: "overloaded_error", message: "Busy" } };
  const answers = [
    (response) => response.writeHead(529).end(JSON.stringify(error)),
    (response) => beginStream(response).end(sse(error)),
  ];
  const { pass, spent } = await gatewayTo((_, response) => answers.shift()(response));
  while (answers.length > 0) await (await post(pass)).text();
  expect([pass.failures, spent]).toEqual([2, []]);
});

test("spend is recorded before the reply reaches the caller, and revoking a pass ends its request", async () => {
  let isClosed = false;
  const { pass, tokens } = await gatewayTo((_, response) => {
    beginStream(response).write(sse(...opening(), words("x".repeat(4000))));
    response.on("close", () => {
      isClosed = true;
    });
  });
  const reply = await post(pass);
  expect(tokens("input")).toBe(100);
  pass.revoke();
  await expect(reply.text()).rejects.toThrow();
  await vi.waitFor(() => expect(isClosed).toBe(true), 30_000);
  expect(pass.failure).toBeUndefined();
});

test("an unknown model costs the dearest known price as an estimate, unless the settings price it", async () => {
  const { pass, spent } = await gatewayTo(whole(), { settings: { prices: { local: { input: 1, output: 2 } } } });
  for (const model of ["novel", "constructor", "local", "claude-haiku-4-5-20251001"]) await post(pass, { model });
  expect(spent.map(({ usd, estimated }) => [usd, estimated])).toEqual([
    [0.0225, true],
    [0.0225, true],
    [0.0012, false],
    [0.0015, false],
  ]);
});

test("spend that cannot be recorded is a fault of the run", async () => {
  const record = () => {
    throw new Error("No space left");
  };
  const { pass, faults } = await gatewayTo(whole(), { record });
  await post(pass);
  expect(faults).toMatchObject([{ message: "No space left" }]);
});

function read(pieces) {
  const result = { usage: NO_USAGE, estimated: false, passed: "" };
  const meter = new Meter({
    record(usage, isGuess) {
      result.usage = addUsage(result.usage, usage);
      result.estimated ||= isGuess;
    },
    guessPrompt: expect.unreachable,
  });
  const reader = new StreamReader(meter, (text) => text);
  for (const piece of pieces) {
    result.passed += reader.feed(piece).events;
    meter.keepUp();
  }
  meter.close();
  return { ...result, failure: reader.failure };
}

test("any split of a stream, whole or cut, gives the same total, outcome and events", () => {
  const text = fc.tuple(fc.string({ unit: "grapheme" }), fc.nat(300)).map(([part, count]) => part.repeat(count));
  const stream = fc.record({
    texts: fc.array(text, { maxLength: 5 }),
    output: fc.nat(5000),
    isCut: fc.boolean(),
    cuts: fc.array(fc.nat(), { maxLength: 30 }),
  });
  const property = fc.property(stream, ({ texts, output, isCut, cuts }) => {
    const events = sse(...opening(), { type: "ping" }, ...texts.map(words), ...(isCut ? [] : closing(output)));
    const bytes = Buffer.from(isCut ? events : events + sse(...closing(99_999)));
    const places = [0, ...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length];
    const split = read(places.slice(1).map((end, index) => bytes.subarray(places[index], end)));
    expect(split).toEqual(read([bytes]));
    expect(split).toMatchObject({ passed: events, estimated: isCut, usage: { input: 100, ...(!isCut && { output }) } });
  });
  fc.assert(property, { seed: 7, numRuns: 150 });
});
