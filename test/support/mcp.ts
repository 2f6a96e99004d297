import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished } from "vitest";
import { BIN } from "./world.ts";

/** The official client on `whetstone mcp`. Anything on standard output that is not protocol fails the test. */
export async function connect(world, args = [], { cwd = world.cwd } = {}) {
  const client = new Client({ name: "test", version: "1" });
  const noise = [];
  client.onerror = (error) => noise.push(error.message);
  const { ANTHROPIC_API_KEY, ...env } = world.env;
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp", ...args], cwd, env }));
  onTestFinished(async () => {
    await client.close();
    expect(noise).toEqual([]);
  });
  async function call(name, input = {}, options = {}) {
    const reply = await client.callTool({ name, arguments: input }, undefined, { timeout: 300_000, ...options });
    return { ...reply, text: reply.content[0].text, isError: Boolean(reply.isError) };
  }
  return { client, call, json: async (...args) => JSON.parse((await call(...args)).text) };
}
