import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import sirv from "sirv";
import { launchBrowser } from "../../dist/browser/engine/chromium.js";
import { replayAll } from "../../dist/checks/replay.js";
import { browserTools } from "../../dist/checks/tool/browser-tool.js";
import { Check } from "../../dist/domain/checks/check.js";
import { startMcp } from "./mcp.mjs";
import { assertPassed, kilobytes, median, plainPlaywright, seconds, timed } from "./measure.mjs";
import { FLOW } from "./todo-steps.mjs";

const PACKAGES = ["todomvc@0.1.1", "@playwright/mcp@0.0.86"];
const REPEATS = 3;

/** Explores TodoMVC with each tool, and then replays the flow. Times are medians, in a browser that is already warm. */
export async function todoFlow({ folder, executablePath, rounds }) {
  await execa("npm", ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", ...PACKAGES]);
  const server = createServer(sirv(join(folder, "node_modules/todomvc/examples/vanillajs")));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  // Its data lies in the browser, so a new context is all the reset that it needs.
  const app = { url, services: {}, logs: () => "", reset: async () => {}, stop: async () => {} };
  const browser = await launchBrowser({ executablePath });
  const mcp = await startMcp(folder, executablePath, url);

  async function throughMcp(isReplay) {
    await mcp.forget();
    const user = mcp.user({ isReplay });
    const ms = await timed(async () => {
      for (const step of FLOW) await step.mcp(user);
    });
    return { ...user.cost, ms };
  }
  const checks = [Check.parse({ title: "Twenty steps", steps: FLOW.flatMap(({ steps }) => steps) })];
  const source = { capacity: 1, launch: async () => app };
  const replay = async () => assertPassed(await replayAll({ browser, source, checks, setups: {} }));
  const script = FLOW.map(({ plain }) => plain).join("\n");
  const tests = Array(REPEATS + 1).fill(script);
  const runPlain = plainPlaywright(join(folder, "plain"), { executablePath, baseURL: url, workers: 1, tests });

  try {
    const [ours, theirs] = [await explore(browser, app), await throughMcp(false)];
    const times = { ours: [], mcp: [], script: [], plain: [] };
    for (let round = 0; round < rounds; round++) {
      times.mcp.push((await throughMcp(true)).ms);
      await mcp.forget();
      times.script.push(await timed(() => mcp.runScript(script)));
      for (let count = 0; count < REPEATS; count++) times.ours.push(await timed(replay));
      times.plain.push(...(await runPlain()).slice(1));
    }
    const [ourMs, mcpMs, scriptMs, plainMs] = Object.values(times).map(median);
    const row = (work, measured, baseline, target, holds) => ({ work, measured, baseline, target, holds });
    return [
      row("Flow: tool calls", `${ours.calls}`, `${theirs.calls} (MCP)`, "at most 6", ours.calls <= 6),
      row(
        "Flow: replies",
        kilobytes(ours.bytes),
        `${kilobytes(theirs.bytes)} (MCP)`,
        "at most 1/4",
        ours.bytes <= theirs.bytes / 4,
      ),
      row("Replay against MCP", seconds(ourMs), seconds(mcpMs), "at most 1/5", ourMs <= mcpMs / 5),
      row("Replay against one MCP script", seconds(ourMs), seconds(scriptMs), "at most 2x", ourMs <= scriptMs * 2),
      row("Replay against playwright test", seconds(ourMs), seconds(plainMs), "no slower", ourMs <= plainMs),
    ];
  } finally {
    await Promise.all([browser.close(), mcp.close()]);
    server.close().closeAllConnections();
  }
}

/** Sends steps until the next one needs a control that the model has yet to see, and makes sure that it is shown. */
async function explore(browser, app) {
  const { tool, close } = browserTools({ browser, app: async () => app, setups: () => ({}) });
  let [calls, replies, steps] = [0, "", []];
  for (const step of FLOW) {
    steps.push(...step.steps);
    if (!step.look) continue;
    const { text, isError } = await tool.run(tool.input.parse({ steps }));
    [calls, replies, steps] = [calls + 1, replies + text, []];
    if (isError || !replies.includes(step.look)) throw new Error(`The reply lacks ${step.look}:\n${text}`);
  }
  await close();
  return { calls, bytes: Buffer.byteLength(replies) };
}
