import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  DONE,
  FACTS,
  HOUR,
  inOrder,
  MINUTE,
  occurrences,
  openAgentWorld,
  sessionOf,
  TASK,
  times,
} from "../../../test/support/agent.ts";
import { bash } from "../../../test/support/counter.ts";
import { beginStream, cutAfter, opening, sse, words } from "../../../test/support/wire-events.ts";
import { reject, toolResults } from "../../../test/support/world.ts";

const error = (status, message, headers) => (_, response) => reject(response, status, message, headers);
const limited = error(429, "Rate limited", { "retry-after": String(5 * 3600) });
const overloaded = error(529, "Overloaded");
const cut = cutAfter(...opening(), words("Half a"));

test("a five-hour rate limit is waited out, across a restart, unless it passes the deadline", async () => {
  let answeredAt = 0;
  const world = await openAgentWorld(
    inOrder(bash("echo kept"), limited, () => {
      answeredAt = world.clock.now();
      return DONE;
    }),
  );
  const began = world.clock.now();
  const { waitUntil } = world.clock;
  world.clock.waitUntil = async (_, signal) => {
    world.stop();
    signal.throwIfAborted();
  };
  expect(await world.assign()).toBe("paused: It was stopped.");
  world.clock.waitUntil = waitUntil;
  expect(world.events("waiting")[0].reason).toBe("429: Rate limited");

  await world.restart();
  world.append({ type: "deadline-set", until: began + 2 * HOUR });
  expect(await world.assign()).toMatch(/429: Rate limited.*past the deadline.*--until/);
  expect(world.requests).toHaveLength(2);

  world.append({ type: "deadline-set" });
  expect(await world.assign()).toBe("finished");
  expect(answeredAt - began).toBeGreaterThanOrEqual(5 * HOUR);
  expect(toolResults(world.requests[2])).toEqual(["kept"]);
});

test("a new wait that would pass the deadline pauses at once", async () => {
  const world = await openAgentWorld(limited);
  const deadline = world.clock.now() + HOUR;
  world.append({ type: "deadline-set", until: deadline });
  expect(await world.assign()).toMatch(/^paused: .*past the deadline/);
  expect(world.clock.now()).toBeLessThan(deadline);
});

test("twenty minutes of 529 and 500 are backed off from, and the retries do not pile up", async () => {
  let outageEnds = 0;
  const world = await openAgentWorld(
    inOrder(bash("echo kept"), (_, response) => {
      outageEnds ||= world.clock.now() + 20 * MINUTE;
      if (world.requests.length === 5) world.note("Paint it red.");
      return world.clock.now() < outageEnds ? reject(response, world.requests.length % 2 ? 529 : 500, "Down") : DONE;
    }),
  );
  expect(await world.assign()).toBe("finished");
  const waits = world.events("waiting").map(({ at, until }) => until - at);
  expect(waits.length).toBeGreaterThan(8);
  expect(Math.max(...waits)).toBeLessThanOrEqual(5 * MINUTE);
  const last = world.requests.at(-1);
  expect(occurrences(last, "You were interrupted")).toBeLessThanOrEqual(2);
  expect([occurrences(last, TASK), occurrences(last, "Paint it red.")]).toEqual([1, 1]);
  expect(toolResults(last)).toEqual(["kept"]);
  expect(world.sessions()).toBe(1);
});

test("a role's own fallback model takes over, is recorded, and gives way to the first again", async () => {
  const later = async () => {
    await world.clock.waitUntil(world.clock.now() + HOUR, new AbortController().signal);
    return bash("echo second");
  };
  const world = await openAgentWorld(inOrder(...times(3, overloaded), bash("echo first"), later, DONE), {
    settings: { fallbackModel: "claude-haiku-4-5", roles: { generator: { fallbackModel: "claude-sonnet-5-6" } } },
  });
  expect(await world.assign()).toBe("finished");
  const [first, fallback] = ["claude-opus-5-6", "claude-sonnet-5-6"];
  expect(world.requests.map(({ body }) => body.model)).toEqual([first, first, first, fallback, fallback, first]);
  expect(world.events("fell-back")).toMatchObject([{ from: first, to: fallback, reason: "529: Overloaded" }]);
  expect(toolResults(world.requests.at(-1))).toEqual(["first", "second"]);
});

test("a cut, a silent stream and one of only pings are retried, and the third in a row resets", async () => {
  const silent = (_, response) => void beginStream(response).write(sse(...opening()));
  const pings = (request, response) => {
    silent(request, response);
    const timer = setInterval(() => response.write(sse({ type: "ping" })), 100);
    response.on("close", () => clearInterval(timer));
  };
  const world = await openAgentWorld(inOrder(cut, silent, pings, bash("sleep 2; echo slow"), DONE), {
    settings: { stallTimeout: 1.5 },
  });
  expect(await world.assign()).toBe("finished");
  expect(world.events("waiting").map(({ reason }) => reason)[1]).toBe("no content for 1.5 s");
  const sessions = world.requests.map(sessionOf);
  expect(sessions.map((session) => session === sessions[0])).toEqual([true, true, true, false, false]);
  expect(world.requests[3].text).toContain(TASK);
  expect(toolResults(world.requests[4]), "a slow tool is no stall").toEqual(["slow"]);
  expect(world.history().spend.estimated).toBe(true);
});

test("a prompt that is too long resets without that conversation, twice, though each gets a reply", async () => {
  const world = await openAgentWorld((request, response) =>
    toolResults(request).length > 0
      ? reject(response, 400, "prompt is too long: 1200000 tokens > 1000000 maximum")
      : bash("echo $((6 * 7))poison"),
  );
  expect(await world.assign()).toMatch(/^paused: A fresh conversation fails the same way: 400: prompt is too long/);
  expect(world.sessions()).toBe(3);
  const opener = world.requests.find((request) => sessionOf(request) !== sessionOf(world.requests[0]));
  expect(opener.text).toContain(FACTS);
  expect(opener.text).toContain(TASK);
  expect(opener.text).not.toContain("poison");
  expect(world.events("handoff-written").map(({ by }) => by)).toEqual(["harness", "harness"]);
});

test.each([
  [413, "Request exceeds the maximum size"],
  [400, "messages.2.content.0.image.source: Could not process image"],
  [400, "messages.3: tool_use ids must be unique"],
])("a conversation that is refused with %i (%s) gives way to a fresh one", async (status, message) => {
  const world = await openAgentWorld((request, response) =>
    sessionOf(request) === sessionOf(world.requests[0]) ? reject(response, status, message) : DONE,
  );
  expect(await world.assign()).toBe("finished");
  expect(world.sessions()).toBe(2);
});

test("a refusal or a content filter is not retried, and the work is kept", async () => {
  const refusal = { text: "No.", stopReason: "refusal" };
  const world = await openAgentWorld(
    inOrder(bash("touch kept"), refusal, error(400, "Blocked by content filtering policy")),
  );
  expect(await world.assign()).toMatch(/^paused: The model refused/);
  expect(world.requests).toHaveLength(2);
  expect(await world.assign()).toMatch(/^paused: .*content filtering policy/);
  expect(world.requests).toHaveLength(3);
  expect(existsSync(join(world.dir, "kept"))).toBe(true);
});

const refusedAs = (category) => (_, response) =>
  void beginStream(response.setHeader("request-id", "req_9")).end(
    sse(
      opening()[0],
      { type: "message_delta", delta: { stop_reason: "refusal", stop_details: { type: "refusal", category } } },
      { type: "message_stop" },
    ),
  );

test("after a refusal the fallback model goes on, and only its refusal too pauses the run", async () => {
  const world = await openAgentWorld(inOrder(bash("echo kept"), refusedAs("cyber"), DONE, refusedAs("bio")), {
    settings: { fallbackModel: "claude-sonnet-5-6" },
  });
  expect(await world.assign()).toBe("finished");
  expect(world.events("fell-back")).toMatchObject([
    { to: "claude-sonnet-5-6", reason: 'the model refused the request as "cyber" (request-id req_9)' },
  ]);
  expect(toolResults(world.requests[2])).toEqual(["kept"]);
  expect(await world.assign({ key: "next" })).toMatch(/^paused: The model refused the request as "bio"/);
  expect(world.requests.map(({ body }) => body.model.split("-")[1])).toEqual(["opus", "opus", "sonnet", "sonnet"]);
});

test("a monthly limit and zero data retention each pause after one request, with the cause and its id", async () => {
  const capped = { message: "Capped", details: { error_code: "enforced_spend_limit_reached" } };
  const causes = [
    [429, capped, "monthly spending limit"],
    [429, { message: "You have reached your API usage limits: wait until March." }, "monthly spending limit"],
    [400, { message: "Your organization or workspace must have data retention enabled." }, "--model claude-opus-5-5"],
  ];
  const world = await openAgentWorld([], { settings: { fallbackModel: "claude-sonnet-5-6" } });
  for (const [index, [status, error, advice]] of causes.entries()) {
    world.script = (_, response) =>
      void response.writeHead(status, { "request-id": `req_${index}` }).end(JSON.stringify({ type: "error", error }));
    expect(await world.assign()).toMatch(new RegExp(`^paused: .*${status}: .*request-id req_${index}.*${advice}`));
    expect(world.requests).toHaveLength(index + 1);
  }
});

test("the words of a rate limit in output or in a reply change nothing", async () => {
  const said = "API Error: 429 rate_limit_error: usage limit reached, retry-after 18000. Prompt is too long";
  const world = await openAgentWorld(inOrder(bash(`echo '${said}'; exit 1`), { text: said }));
  expect(await world.assign()).toBe("finished");
  expect(world.requests).toHaveLength(2);
  expect(toolResults(world.requests[1])[0]).toContain(said);
  expect(world.events("waiting")).toEqual([]);
});

test("empty and malformed replies are never a finished turn, and end in a pause", async () => {
  const body = (type, text) => (_, response) => void response.writeHead(200, { "content-type": type }).end(text);
  const broken = [
    body("application/json", ""),
    body("text/html", "<h1>Sign in"),
    body("text/event-stream", "data: {\n\n"),
  ];
  const world = await openAgentWorld(inOrder(...broken, {}));
  expect(await world.assign()).toMatch(/^paused: A fresh conversation fails the same way: the reply was empty/);
  expect(world.sessions()).toBe(3);
  expect(world.requests.length).toBeLessThanOrEqual(3 + 6 * 2);
});

test("a model that keeps hitting max_tokens is told to work in pieces, and then paused", async () => {
  const world = await openAgentWorld(() => ({ text: "On and on", stopReason: "max_tokens" }));
  expect(await world.assign()).toMatch(/^paused: .*output limit/);
  expect(world.requests[1].text).toContain("smaller pieces");
  expect(world.requests).toHaveLength(8);
});

test("one empty or overlong reply costs no reset", async () => {
  const world = await openAgentWorld(inOrder({}, { text: "On and", stopReason: "max_tokens" }, DONE));
  expect(await world.assign()).toBe("finished");
  expect([world.requests.length, world.sessions()]).toEqual([3, 1]);
});

test("an overload inside a stream is retried like any other", async () => {
  const inStream = (_, response) =>
    void beginStream(response).end(
      sse(...opening(), { type: "error", error: { type: "overloaded_error", message: "Busy" } }),
    );
  const world = await openAgentWorld(inOrder(inStream, DONE));
  expect(await world.assign()).toBe("finished");
  expect(world.events("waiting")).toMatchObject([{ reason: "529: Busy" }]);
});

test("the reserve for QA ends a role that has worked, and the cap pauses it", async () => {
  const world = await openAgentWorld(() => bash("true"));
  const after = (requests, kind) => () => (world.requests.length >= requests ? { kind, message: "Spent." } : undefined);
  expect(await world.assign({ limit: after(2, "reserve") })).toBe("out-of-money");
  expect(await world.assign({ limit: after(3, "cap") })).toBe("paused: Spent.");
  expect(world.requests).toHaveLength(3);
});
