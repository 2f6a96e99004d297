import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  building,
  handOver,
  happyScenes,
  MANIFEST,
  planning,
  STORY,
  saveCheck,
  specWith,
  testing,
  write,
} from "../../../test/support/counter.ts";
import { createWorld, toolResults } from "../../../test/support/world.ts";
import { call, nextTurn } from "../../demo/scenes.ts";

// An assistant on the real Anthropic SDK, which streams and loops over one of the app's own functions.
const SERVER = `const Anthropic = require("@anthropic-ai/sdk");
let tempo = 120;
const tools = [{ name: "set_tempo", input_schema: { type: "object", properties: { bpm: { type: "number" } } } }];
async function assist(ask) {
  const messages = [{ role: "user", content: ask }];
  for (;;) {
    const reply = await new Anthropic().messages.stream({ model: "claude-sonnet-5-6", max_tokens: 99, tools, messages }).finalMessage();
    const use = reply.content.find(({ type }) => type === "tool_use");
    if (!use) return reply.content.map(({ text }) => text ?? "").join("");
    tempo = use.input.bpm;
    messages.push({ role: "assistant", content: reply.content }, { role: "user", content: [{ type: "tool_result", tool_use_id: use.id, content: "ok" }] });
  }
}
require("http").createServer(async ({ method }, response) => {
  const said = method === "POST" ? await assist("Slow it down").catch((error) => "Failed: " + error.status) : "";
  response.setHeader("content-type", "text/html");
  response.end("<p id=tempo>" + tempo + " bpm</p><p id=said>" + said + "</p><form method=post><button>Ask</button></form>");
}).listen(process.env.PORT, "127.0.0.1");`;

const INSTALLED = join(import.meta.dirname, "../../../node_modules");
const SDK_PACKAGES = [
  "@anthropic-ai/sdk",
  "@opentelemetry/api",
  "standardwebhooks",
  "@stablelib/base64",
  "fast-sha256",
];

const ask = { do: "click", target: 'role=button[name="Ask"]', proves: true };
const shows = (target, equals) => ({ expect: "text", target, equals });

test("an assistant's tool call changes the app: live through the gateway, and for free in a scripted check", async () => {
  const world = await createWorld();
  const scenes = [
    planning(
      call("submit_spec", {
        ...specWith({ ...STORY, text: "The assistant changes the tempo." }),
        ai: "It sets the tempo.",
      }),
    ),
    building(
      1,
      write({ "whetstone-app.yaml": MANIFEST.replace("node", "NODE_PATH=vendor node"), "server.js": SERVER }),
      () => {
        for (const name of SDK_PACKAGES)
          cpSync(join(INSTALLED, name), join(world.dir, "vendor", name), {
            recursive: true,
            filter: (path) => !/\.(map|m?ts|mjs)$/.test(path),
          });
        return call("browser", {
          steps: [
            ask,
            shows("#tempo", "60 bpm"),
            { do: "model", replies: [{ error: 529 }] },
            ask,
            shows("#said", "Failed: 529"),
          ],
        });
      },
      handOver(),
    ),
    testing(
      1,
      saveCheck([
        { do: "model", replies: [{ tool: "set_tempo", input: { bpm: 90 } }, { text: "Slower." }] },
        ask,
        shows("#tempo", "90 bpm"),
        shows("#said", "Slower."),
        { do: "goto", path: "/" },
        shows("#tempo", "90 bpm"),
      ]),
    ),
    ...happyScenes,
  ];
  world.script = (request) => {
    if (request.headers["x-whetstone-role"] !== "app") return nextTurn(scenes, request);
    return request.body.messages.length === 1
      ? { calls: [{ name: "set_tempo", input: { bpm: 60 } }] }
      : { text: "Done." };
  };
  const { summary, history } = await world.build({ rounds: 1 });

  expect(toolResults(world.requestsOf("generator").at(-1))[1]).toContain("All 5 steps passed");
  expect(world.requestsOf("generator")[0].text).toContain("Loop on the server");
  expect(summary).toMatchObject({ outcome: "passed", criteria: { passed: 1 } });
  expect(world.requestsOf("app")).toHaveLength(2);
  expect(history.spend.rows.find(({ role }) => role === "app").usd).toBeGreaterThan(0);
});
