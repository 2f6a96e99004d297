import { readFileSync } from "node:fs";
import { request as forward } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { asksForSummary, DONE, inOrder, openAgentWorld, times } from "../../test/support/agent.ts";
import { bash, soloing } from "../../test/support/counter.ts";
import { listen } from "../../test/support/gateway.ts";
import { privateAuthority, tunnellingProxy } from "../../test/support/tls-and-proxy.ts";
import { createWorld, filesHolding, reject } from "../../test/support/world.ts";

const GATE_KEY = "dummy-gate-secret";

test("a whole run goes through a proxy and a private authority to a path, with headers that no agent sees", async () => {
  const world = await createWorld([soloing(bash("env > seen.txt"))]);
  const { cert, serve } = privateAuthority();
  const proxy = await tunnellingProxy();
  const paths = [];
  const port = await listen(
    serve((request, response) => {
      paths.push(request.url);
      const url = world.env.ANTHROPIC_BASE_URL + request.url.replace("/team/llm", "");
      const onAnswer = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      request.pipe(forward(url, { method: "POST", headers: request.headers }, onAnswer));
    }),
  );
  const env = {
    // This reaches the test's own server, and is not taken for loopback.
    ANTHROPIC_BASE_URL: `https://0.0.0.0:${port}/team/llm/`,
    ANTHROPIC_CUSTOM_HEADERS: `X-Gate-Key: ${GATE_KEY}`,
    ...Object.fromEntries(
      ["HTTPS_PROXY", "https_proxy"].map((name) => [name, `http://me:dummy-word@127.0.0.1:${proxy.port}`]),
    ),
    NO_PROXY: "",
    no_proxy: "",
  };
  const untrusting = await world.cli(["build", "a counter", "--mode", "solo", "--dir", "app"], { env });
  expect(untrusting).toMatchObject({ exitCode: 3, stdout: expect.stringContaining("NODE_EXTRA_CA_CERTS") });
  expect(paths).toEqual([]);

  const before = proxy.tunnels.length;
  expect(await world.cli(["resume"], { env: { ...env, NODE_EXTRA_CA_CERTS: cert } })).toMatchObject({ exitCode: 0 });
  expect(proxy.tunnels.length).toBeGreaterThan(before);
  expect(new Set(paths)).toEqual(new Set(["/team/llm/v1/messages?beta=true"]));
  expect(new Set(world.requests.map(({ headers }) => headers["x-gate-key"]))).toEqual(new Set([GATE_KEY]));
  expect(readFileSync(join(world.dir, "seen.txt"), "utf8")).toContain("ANTHROPIC_API_KEY=whetstone-generator-");
  for (const secret of [GATE_KEY, "dummy-word"]) expect(filesHolding(world.root, secret)).toEqual([]);
});

// The messages are those of llama.cpp's server.
const FULL = "request (12031 tokens) exceeds the available context size (8192 tokens), try increasing it";
const BLIND = "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj";

test("a full context in another server's words is compacted, and the work goes on", async () => {
  const working = inOrder(...times(3, bash("true")), (_, response) => reject(response, 400, FULL), DONE);
  const world = await openAgentWorld((request, response) =>
    asksForSummary(request) ? { text: "<summary>Three commands.</summary>" } : working(request, response),
  );
  expect(await world.assign()).toBe("finished");
  expect(world.requests.at(-1).text).toContain("Three commands.");
  expect([world.sessions(), world.events("waiting")]).toEqual([1, []]);
});

test.each([
  [400, FULL, "has a larger context", 6],
  [500, BLIND, "can see pictures", 1],
  [500, "tools param requires --jinja flag", "chat template", 1],
  [404, "File Not Found", "ends before /v1", 2],
])("%i %s pauses soon, with what to do", async (status, message, advice, mostRequests) => {
  const world = await openAgentWorld((_, response) => reject(response, status, message));
  expect(await world.assign()).toMatch(new RegExp(`^paused: .*${advice}`));
  expect(world.requests.length).toBeLessThanOrEqual(mostRequests);
});

test("outputLimit is what each request asks for, and a server that wants less says so", async () => {
  const strict = ({ body }, response) =>
    body.max_tokens > 4096 ? reject(response, 400, `max_tokens is too large: ${body.max_tokens}`) : DONE;
  expect(await (await openAgentWorld(strict)).assign()).toMatch(/^paused: .*Set outputLimit/);
  expect(await (await openAgentWorld(strict, { settings: { outputLimit: 4096 } })).assign()).toBe("finished");
});
