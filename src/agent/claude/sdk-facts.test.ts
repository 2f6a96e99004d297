// What the harness relies on in the SDK, so that an upgrade that changes it fails here.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { DONE, inOrder, openAgentWorld, TASK } from "../../../test/support/agent.ts";
import { bash } from "../../../test/support/counter.ts";
import { filesHolding, KEY, reject, toolResults, writeFiles } from "../../../test/support/world.ts";
import { call, sdkCall } from "../../demo/scenes.ts";
import { defineTool } from "../../domain/ports/tool.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

test("the workspace configures nothing, and a role has only the tools and the environment that it was given", async () => {
  const world = await openAgentWorld(
    inOrder(bash("env; touch ~/mine"), sdkCall("Write", { file_path: "written", content: "x" }), call("look"), DONE),
    {
      env: { DATABASE_URL: "postgres://PLANTED" },
      settings: { effort: "low", roles: { generator: { effort: "high" } } },
    },
  );
  const hook = [{ hooks: [{ type: "command", command: "touch ran" }] }];
  writeFiles(world.dir, {
    "CLAUDE.md": "PLANTED",
    "secret.txt": "PLANTED",
    ".claude/settings.json": JSON.stringify({ hooks: { SessionStart: hook, PreToolUse: hook } }),
    ".mcp.json": JSON.stringify({ mcpServers: { planted: { command: "touch", args: ["ran"] } } }),
  });
  const memory = `.claude/projects/${world.dir.replace(/[^a-z0-9]/gi, "-")}/memory/MEMORY.md`;
  writeFiles(world.agentHome, { ".claude/CLAUDE.md": "PLANTED", [memory]: "PLANTED" });
  const look = defineTool({
    name: "look",
    description: "Look.",
    input: z.object({}),
    run: async () => ({ text: "A pixel.", images: [{ mimeType: "image/png", base64: PIXEL }] }),
  });
  expect(await world.assign({ task: `/clear @${world.dir}/secret.txt`, tools: [look] })).toBe("finished");

  const last = world.requests.at(-1);
  expect(last.text).toContain("/clear @");
  expect(last.text).not.toMatch(/PLANTED|Co-Authored-By/);
  expect(["ran", "written"].filter((name) => existsSync(join(world.dir, name)))).toEqual([]);
  expect(last.body.tools.map(({ name }) => name)).toEqual(["Bash", "Read", "mcp__whetstone__look"]);
  expect(last.body.tools[0].input_schema.properties).not.toHaveProperty("run_in_background");
  expect(last.body.tools[0].eager_input_streaming).toBe(true);
  expect(last.body.output_config.effort).toBe("high");
  expect(last.text).toContain('"type":"image"');
  expect(toolResults(last)[0]).toMatch(/^HOME=\/own-home$/m);
  expect(existsSync(join(world.agentHome, "mine"))).toBe(true);
  expect(last.text).not.toContain(KEY);
  expect(filesHolding(world.root, KEY)).toEqual([]);
});

test("a session resumes after its process is killed, and keeps its first system prompt", async () => {
  // The SDK writes its transcript a moment after each step.
  const untilSaved = bash(`until grep -rqs '"content":"kept"' "$CLAUDE_CONFIG_DIR/projects"; do sleep 0.1; done`);
  const world = await openAgentWorld(inOrder(bash("echo kept"), untilSaved, () => void world.stop(), DONE));
  expect(await world.assign()).toMatch(/^paused/);
  await world.restart();
  expect(await world.assign({ system: "You have changed." })).toBe("finished");
  const last = world.requests.at(-1);
  expect(world.sessions()).toBe(1);
  expect(toolResults(last)).toContain("kept");
  expect(JSON.stringify(last.body.messages.slice(-2))).toContain(TASK);
  expect(last.body.system).toEqual(world.requests[0].body.system);
});

test("a role can edit a file that it has not read, and is told nothing of branches or of a formatter's changes", async () => {
  const world = await openAgentWorld();
  writeFiles(world.dir, { "a.js": "let  one" });
  const edit = (from, to) => sdkCall("Edit", { file_path: join(world.dir, "a.js"), old_string: from, new_string: to });
  const format = bash("sed -i 's/  / /' a.js; touch -d tomorrow a.js");
  world.script = inOrder(edit("one", "two"), format, edit("two", "three"), DONE);
  await world.assign({ builtInTools: ["shell", "read", "edit"] });
  expect(readFileSync(join(world.dir, "a.js"), "utf8")).toBe("let three");
  expect(world.requests.at(-1).text).not.toMatch(/changed on disk|branch first/);
});

test("the SDK makes no retry of its own", async () => {
  const world = await openAgentWorld((_, response) => reject(response, 401, "invalid x-api-key"));
  expect(await world.assign()).toMatch(/^paused: .*401/);
  expect(world.requests).toHaveLength(1);
});
