import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { DONE, FACTS, inOrder, occurrences, openAgentWorld, TASK, times } from "../../test/support/agent.ts";
import { bash } from "../../test/support/counter.ts";
import { toolResults, writeFiles } from "../../test/support/world.ts";
import { call, sdkCall } from "../demo/scenes.ts";
import { defineTool } from "../domain/ports/tool.ts";

const NUDGE = "keeps failing in the same way";
const tool = (name, input, run) => defineTool({ name, description: name, input, run });

test("the same failing command is nudged three times, and then the assignment ends", async () => {
  const world = await openAgentWorld(() =>
    sdkCall("Bash", { command: "date +%T.%N; exit 1", description: `Try ${world.requests.length}` }),
  );
  expect(await world.assign()).toBe("unfinished");
  expect(occurrences(world.requests.at(-1), NUDGE)).toBe(3);
  expect(world.requests.length).toBeLessThanOrEqual(28);
  expect(world.events("activity").at(-1).text).toMatch(/^stopped: repeating Bash/);
});

test("a nudge that helps lets the work go on, with the role's servers still running", async () => {
  const world = await openAgentWorld(
    inOrder(bash("sleep 600 >/dev/null 2>&1 & echo $! > pid"), (request) => {
      if (toolResults(request).includes("alive")) return DONE;
      if (JSON.stringify(request.body).includes(NUDGE)) return bash("kill -0 $(cat pid) && echo alive");
      return bash(world.requests.length % 2 ? "cat missing" : "ls");
    }),
  );
  expect(await world.assign()).toBe("finished");
  expect(occurrences(world.requests.at(-1), NUDGE)).toBe(1);
});

test("many similar calls that make progress get no nudge", async () => {
  const world = await openAgentWorld(
    inOrder(
      ...times(8, bash("echo x >> log")),
      ...times(8, bash('echo x >> log; echo "$((20 - $(wc -l < log))) tests failing"; exit 1')),
      ...[1, 2, 3, 4, 5, 6, 7].flatMap((fix) => [bash(`echo ${fix} > fix`), bash("echo broken; exit 1")]),
      DONE,
    ),
  );
  expect(await world.assign()).toBe("finished");
  expect(world.requests).toHaveLength(31);
  expect(world.requests.at(-1).text).not.toContain(NUDGE);
});

test("a role that asks or waits is told to decide and go on, a bounded number of times", async () => {
  const world = await openAgentWorld(() => ({ text: "Shall I use SQLite or Postgres?" }));
  expect(await world.assign({ reminder: async () => "Decide, and hand it in." })).toBe("unfinished");
  expect(world.requests).toHaveLength(4);
  expect(occurrences(world.requests[3], "Decide, and hand it in.")).toBe(3);
  expect(world.requests[0].body.tools.map(({ name }) => name)).toEqual(["Bash", "Read"]);

  // With nothing to hand in, only the last words tell.
  for (const text of ["Shall I go on?", "I'll wait for the install to finish."]) {
    world.script = () => ({ text });
    const before = world.requests.length;
    expect(await world.assign({ key: text, conversation: `solo-${before}` })).toBe("finished");
    expect(world.requests).toHaveLength(before + 2);
    expect(world.requests.at(-1).text).toContain("Decide for yourself");
  }
});

test("a command that never ends is cut by time, and one that prints without end by size", async () => {
  const world = await openAgentWorld(
    inOrder(
      sdkCall("Bash", { command: "trap '' TERM; echo $$ > pid; sleep 9999", timeout: 3000 }),
      // The SDK reports the timeout as it sends SIGTERM, and SIGKILL follows later.
      bash("timeout 60 tail --pid $(cat pid) -s 0.1 -f /dev/null && echo gone || echo alive"),
      bash("exec 2>/dev/null; yes; stat -Lc %s /proc/$$/fd/1 > size"),
      bash("cat size"),
      DONE,
    ),
  );
  expect(await world.assign()).toBe("finished");
  const [endless, after, , size] = toolResults(world.requests.at(-1));
  expect(endless).toMatch(/timed out/i);
  expect(after).toBe("gone");
  expect(Number(size)).toBe(2 ** 30);
  expect(world.requests.at(-1).bytes).toBeLessThan(100_000);
});

test("a handoff replaces a lost transcript", async () => {
  const world = await openAgentWorld(inOrder(bash("true"), DONE));
  await world.assign({ key: "round-1", task: "The first round." });
  rmSync(world.agentHome, { recursive: true });
  expect(await world.assign({ key: "round-2" })).toBe("finished");
  expect(world.requests).toHaveLength(3);
  for (const part of [TASK, FACTS, "transcript is lost"]) expect(world.requests[2].text).toContain(part);
  expect(world.events("waiting")).toEqual([]);
});

test("an agent whose process dies is started again, and given its task again", async () => {
  const world = await openAgentWorld(inOrder(bash("kill -9 $PPID"), DONE));
  expect(await world.assign()).toBe("finished");
  expect(world.events("waiting")[0].reason).toContain("the agent failed");
  expect(world.requests.at(-1).text).toContain(TASK);
});

test("with HTTP_PROXY set, traffic to the gateway and to an allowed port of this machine stays direct", async () => {
  const proxied = [];
  const listen = async (server) => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  };
  const refuse = (request) => proxied.push(request.url) && request.socket.destroy();
  const proxy = await listen(createServer(refuse).on("connect", refuse));
  const app = await listen(createServer((_, response) => response.end("the app")));
  const names = ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"];
  const world = await openAgentWorld(inOrder(bash(`curl -s ${app}`), DONE), {
    settings: { allowHosts: [new URL(app).host] },
    env: { ...Object.fromEntries(names.map((name) => [name, proxy])), NO_PROXY: "", no_proxy: "" },
  });
  expect(await world.assign()).toBe("finished");
  expect(toolResults(world.requests[1])).toEqual(["the app"]);
  expect(proxied).toEqual([]);
});

test("a list that arrives as JSON text is parsed, then validated", async () => {
  const taken = [];
  const take = tool("take", z.object({ items: z.array(z.int()), label: z.string() }), async (input) => {
    taken.push(input);
    return "Taken.";
  });
  const world = await openAgentWorld(
    inOrder(call("take", { items: "[1, 2]", label: "[3]" }), call("take", { items: '["x"]', label: "" }), DONE),
  );
  expect(await world.assign({ tools: [take] })).toBe("finished");
  expect(taken).toEqual([{ items: [1, 2], label: "[3]" }]);
  expect(toolResults(world.requests[2])[1]).toMatch(/Nothing was done[\s\S]*items/);
});

test("tools that fail to connect are the harness's fault, and the model is never asked without them", async () => {
  const unlistable = tool("when", z.object({ at: z.date() }), async () => "Never.");
  const world = await openAgentWorld(() => DONE);
  expect(await world.assign({ tools: [unlistable] })).toMatch(/^paused: The harness failed.*did not connect/);
  expect(world.requests).toEqual([]);
});

test("a tool that breaks now and then is survived, and one that keeps breaking stops the run", async () => {
  const flaky = tool("flaky", z.object({ fail: z.boolean() }), async ({ fail }) => {
    if (fail) throw new Error("The browser crashed.");
    return "Fine.";
  });
  const calls = [true, true, false, true, true, true].map((fail) => call("flaky", { fail }));
  const world = await openAgentWorld(inOrder(...calls, DONE));
  await expect(world.assign({ tools: [flaky] })).rejects.toThrow("The browser crashed.");
  expect(world.requests).toHaveLength(6);
  expect(toolResults(world.requests[1])[0]).toContain("says nothing about the app");
});

test("lone surrogates and U+2028 leave requests valid and the journal readable", async () => {
  const odd = "a\ud83d b\u2028c\udc00";
  const world = await openAgentWorld(
    inOrder(
      call("page", { title: odd }),
      bash("cat odd; exit 1"),
      sdkCall("Read", { file_path: "odd" }),
      bash("cat long; exit 1"),
      bash("cat long"),
      DONE,
    ),
  );
  writeFiles(world.dir, { odd: Buffer.from("eda0bd20e280a878", "hex"), long: `x${"😀".repeat(40_000)}` });
  world.note(odd);
  const page = tool("page", z.object({ title: z.string() }), async () => odd);
  expect(await world.assign({ tools: [page], task: odd, system: odd })).toBe("finished");
  expect(world.requests).toHaveLength(6);
  for (const { text } of world.requests) expect(text).not.toMatch(/\\ud[89a-f]/);
  expect(toolResults(world.requests[1])).toEqual(["a\ufffd b\u2028c\ufffd"]);
  expect(world.events("noted")[0].text).toBe(odd);
});
