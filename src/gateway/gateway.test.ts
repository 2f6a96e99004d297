import { expect, test } from "vitest";
import { gatewayTo, KEY, post, whole } from "../../test/support/gateway.ts";
import { beginStream, opening, sse } from "../../test/support/wire-events.ts";

test("a token works only on its own gateway, in either header, until it is revoked", async () => {
  const { gateway, pass, received } = await gatewayTo(whole());
  const token = pass.environment.ANTHROPIC_API_KEY;
  const elsewhere = (await gatewayTo(whole())).pass.environment.ANTHROPIC_API_KEY;
  const statusWith = async (headers) =>
    (
      await fetch(`${pass.environment.ANTHROPIC_BASE_URL}/v1/messages`, {
        method: "POST",
        body: '{"model":"m"}',
        headers,
      })
    ).status;
  for (const wrong of [{}, { "x-api-key": KEY }, { "x-api-key": elsewhere }]) expect(await statusWith(wrong)).toBe(401);
  expect(await statusWith({ authorization: `Bearer ${token}` })).toBe(200);
  const other = gateway.admit("planner", () => undefined);
  pass.revoke();
  expect([(await post(pass)).status, (await post(other)).status]).toEqual([401, 200]);
  expect(received.map(({ headers }) => headers["x-whetstone-role"])).toEqual(["app", "planner"]);
});

test("only messages go upstream, with the real key and none of the caller's other headers", async () => {
  const { pass, received } = await gatewayTo((request, response) =>
    whole()(request, response.setHeader("set-cookie", "a=b")),
  );
  for (const path of ["/v1/messages/batches", "/v1/files", "/v1/messagesx"])
    expect((await post(pass, { path })).status).toBe(404);
  expect((await post(pass, { method: "GET", body: undefined })).status).toBe(404);
  for (const body of ["", "{", "{}", '{"model":1}']) expect((await post(pass, { body })).status).toBe(400);
  expect(received).toEqual([]);

  const kept = { "anthropic-beta": "one,two", "anthropic-version": "2023-06-01" };
  const body = '{ "messages": ["é"], "model": "m" }';
  const reply = await post(pass, {
    body,
    headers: {
      ...kept,
      cookie: "mine",
      authorization: "Bearer mine",
      "x-other": "mine",
      "x-whetstone-role": "evaluator",
    },
  });
  expect(received[0]).toMatchObject({ body, headers: { ...kept, "x-api-key": KEY, "x-whetstone-role": "app" } });
  expect(JSON.stringify(received[0].headers)).not.toMatch(/mine|whetstone-app-|accept-encoding/);
  expect(reply.headers.get("set-cookie")).toBeNull();
});

test("at the cap a request is refused for good, and counting tokens stays free", async () => {
  const { gateway, received, spent } = await gatewayTo((_, response) => response.end('{"input_tokens":5}'));
  const limit = { kind: "cap", message: "The cap is spent." };
  const pass = gateway.admit("app", () => limit);
  const refused = await post(pass);
  expect([refused.status, refused.headers.get("x-should-retry")]).toEqual([402, "false"]);
  expect((await refused.json()).error.message).toBe(limit.message);
  expect(await (await post(pass, { path: "/v1/messages/count_tokens" })).json()).toEqual({ input_tokens: 5 });
  expect([received.length, spent, pass.failure]).toEqual([1, [], limit]);
});

const quoting = { type: "error", error: { type: "authentication_error", message: `Bad key ${KEY}` } };
test.each([
  ["an error", (_, response) => response.writeHead(401).end(JSON.stringify(quoting))],
  ["a page", (_, response) => response.end(`${"x".repeat(95)} ${KEY} and more`)],
  [
    "an error that is split across a stream",
    (_, response) => {
      const events = sse(...opening(), quoting);
      const middle = events.indexOf(KEY) + 20;
      beginStream(response).write(events.slice(0, middle), () =>
        setTimeout(() => response.end(events.slice(middle)), 50),
      );
    },
  ],
])("the key is removed from %s", async (_, answer) => {
  const { pass } = await gatewayTo(answer);
  for (const text of [await (await post(pass)).text(), pass.failure.message]) {
    expect(text).toContain("[key]");
    expect(text).not.toContain(KEY.slice(0, 9));
  }
});

test.each([
  ["120", 120_000],
  [new Date(7_200_000).toUTCString(), 7_200_000],
  ["soon", undefined],
])("retry-after: %s is read and passed on", async (value, retryAt) => {
  const { pass, spent } = await gatewayTo((_, response) =>
    response.writeHead(429, { "retry-after": value }).end("Slow"),
  );
  expect((await post(pass)).headers.get("retry-after")).toBe(value);
  expect([pass.failure, spent]).toEqual([{ kind: "http", status: 429, message: "Slow", retryAt }, []]);
});

test("an error keeps its request id and its code, and so does a stream that breaks off", async () => {
  const error = { type: "rate_limit_error", message: "No more", details: { error_code: "limit_reached" } };
  const answers = [
    (response) => response.writeHead(429).end(JSON.stringify({ type: "error", error })),
    (response) => beginStream(response).end(sse(...opening())),
  ];
  const { pass } = await gatewayTo((_, response) => answers.shift()(response.setHeader("request-id", "req_7")));
  const reply = await post(pass);
  expect([reply.headers.get("request-id"), (await reply.json()).request_id]).toEqual(["req_7", "req_7"]);
  expect(pass.failure).toMatchObject({ status: 429, code: "limit_reached", requestId: "req_7" });
  await expect(post(pass).then((cut) => cut.text())).rejects.toThrow();
  expect(pass.failure).toMatchObject({ kind: "cut", requestId: "req_7" });
});

test("a redirect is not followed, so the key stays with the service that the user named", async () => {
  const { pass, received } = await gatewayTo((_, response) => response.writeHead(307, { location: "/moved" }).end());
  expect((await post(pass)).status).toBe(502);
  expect([received.length, pass.failure.status]).toEqual([1, 307]);
});

test("a service that never answers is cut off", async () => {
  const { pass } = await gatewayTo(() => {}, { settings: { stallTimeout: 0.1 } });
  expect((await post(pass)).status).toBe(502);
  expect(pass.failure).toEqual({ kind: "stall", message: "no content for 0.1 s" });
});
