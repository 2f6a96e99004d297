import { PassThrough } from "node:stream";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/support/world.ts";
import { openGateway } from "../../gateway/gateway.ts";
import { openUpstream } from "../../gateway/upstream.ts";
import { KNOWN_PRICES } from "./prices.ts";

// No two kinds have the same count, so one wrong rate cannot hide another.
const usageOf = (promptTokens) => ({
  input_tokens: promptTokens - 40_000,
  output_tokens: 1700,
  cache_read_input_tokens: 29_000,
  cache_creation_input_tokens: 11_000,
  cache_creation: { ephemeral_5m_input_tokens: 7900, ephemeral_1h_input_tokens: 3100 },
});

test("for every listed model, with a short prompt and a long one, the meter agrees with the SDK's own total", async () => {
  let promptTokens = 100_000;
  const world = await createWorld(() => ({ text: "Hi", usage: usageOf(promptTokens) }));
  const spent = [];
  const upstream = openUpstream(world.env);
  const settings = { prices: {} };
  const gateway = await openGateway({ upstream, settings, now: Date.now, record: (event) => spent.push(event) });
  const prompt = new PassThrough({ objectMode: true });
  const messages = query({
    prompt,
    options: {
      cwd: world.cwd,
      tools: [],
      settingSources: [],
      settings: { autoCompactEnabled: false },
      env: {
        HOME: world.home,
        TMPDIR: world.root,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP: "1",
        ...gateway.admit("planner", () => undefined).environment,
      },
    },
  });
  try {
    let total = 0;
    for (const model of Object.keys(KNOWN_PRICES)) {
      await messages.setModel(model);
      for (promptTokens of [100_000, 100_001]) {
        spent.length = 0;
        prompt.write({ type: "user", message: { role: "user", content: "Hello" }, parent_tool_use_id: null });
        let message = {};
        while (message.type !== "result") message = (await messages.next()).value;
        expect(message.modelUsage[model].costBasis, model).toBe("list");
        const metered = spent.reduce((sum, { usd }) => sum + usd, 0);
        expect(metered, `${model} at ${promptTokens}`).toBeCloseTo(message.total_cost_usd - total, 8);
        total = message.total_cost_usd;
      }
    }
  } finally {
    prompt.end();
    for await (const _ of messages);
    await Promise.all([gateway.close(), upstream.close()]);
  }
});
