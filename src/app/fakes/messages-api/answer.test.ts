import Anthropic from "@anthropic-ai/sdk";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { serveModel } from "../../../demo/model-server.ts";
import { openAppModel } from "../model.ts";

async function scripted(replies, real) {
  const model = await openAppModel(real);
  onTestFinished(model.close);
  model.script(replies);
  const { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_BASE_URL: baseURL } = model.environment;
  const client = new Anthropic({ apiKey, authToken: null, baseURL, timeout: 60_000, logLevel: "off" });
  return {
    model,
    client,
    ask: (more, version = "2023-06-01") =>
      client.messages.create({ ...ASKED, ...more }, { headers: { "anthropic-version": version } }),
  };
}

const user = (content) => ({ role: "user", content });
const assistant = (content) => ({ role: "assistant", content });
const tools = [{ name: "set_tempo", input_schema: { type: "object" } }];
const ASKED = { model: "claude-opus-5-6", max_tokens: 4000, system: "Help.", tools, messages: [user("Slower")] };
const use = { type: "tool_use", id: "toolu_1", name: "set_tempo", input: {} };
const result = { type: "tool_result", tool_use_id: "toolu_1", content: "ok" };
const afterCall = (...content) => ({ messages: [user("Slower"), assistant([use]), user(content)] });

test.each([
  [{ temperature: 0.7 }, "`temperature`"],
  [{ model: "claude-sonnet-5", top_p: 0.5 }, "`top_p`"],
  [{ model: "claude-opus-4-7", top_k: 5 }, "`top_k`"],
  [{ tool_choice: { type: "any" } }, "cannot be forced"],
  [
    { model: "global.anthropic.claude-sonnet-5-6", tool_choice: { type: "tool", name: "set_tempo" } },
    "cannot be forced",
  ],
  [{ model: "claude-haiku-4-5", tool_choice: { type: "tool", name: "other" } }, "no tool"],
  [{ thinking: { type: "disabled" } }, "thinking.type.disabled"],
  [{ model: "claude-opus-7", thinking: { type: "enabled", budget_tokens: 2000 } }, "thinking.type.enabled"],
  [{ model: "claude-haiku-4-5", thinking: { type: "adaptive" } }, "thinking.type.adaptive"],
  [{ model: "claude-haiku-4-5", thinking: { type: "enabled", budget_tokens: 5000 } }, "less than max_tokens"],
  [{ model: "claude-3-5-sonnet-20241022" }, "404.*retired"],
  [{ model: "claude-sonnet-4.5" }, "404.*retired"],
  [{ max_tokens: undefined }, "max_tokens"],
  [{ max_tokens: 200_000 }, "at most 128000"],
  [{ response_format: { type: "json_object" } }, "response_format"],
  [{ messages: [] }, "at least one"],
  [{ messages: [user("")] }, "non-empty"],
  [{ messages: [user([{ type: "text", text: " " }])] }, "non-whitespace"],
  [{ messages: [{ ...user("Hi"), createdAt: 1 }] }, "createdAt"],
  [{ messages: [{ role: "system", content: "Help." }, user("Hi")] }, "top-level"],
  [{ messages: [user("Hi"), assistant("{")] }, "prefill"],
  [
    { messages: [user([{ type: "image", source: { type: "base64", media_type: "image/png", data: "data:," } }])] },
    "base64",
  ],
  [{ messages: [user([result])] }, "answers no open tool_use"],
  [afterCall({ type: "text", text: "And?" }), "lacks toolu_1"],
  [afterCall({ type: "text", text: "Here:" }, result), "must begin with"],
  [afterCall(result, result), "answers no open tool_use"],
  [afterCall({ ...result, content: { bpm: 90 } }), "a string or a list"],
  [{ tools: [{ ...tools[0], name: "tempo.set" }] }, "tools.0..name"],
  [{ tools: [{ name: "set_tempo", parameters: {} }] }, "input_schema"],
  [{ tools: [...tools, ...tools] }, "unique"],
])("%j is refused as the real API would, and uses up no reply", async (more, why) => {
  const { ask } = await scripted([{ text: "Hi" }]);
  await expect(ask(more)).rejects.toThrow(new RegExp(why));
  expect((await ask()).content.at(-1).text).toBe("Hi");
});

test.each([
  [{}, "thinking"],
  [{ temperature: 1, output_config: { effort: "low" }, thinking: { type: "adaptive" } }, "thinking"],
  [{ messages: [user("a"), assistant([use]), user([result]), user("b")] }, "thinking"],
  [{ messages: [user("a"), { role: "system", content: "It is Monday." }] }, "thinking"],
  [{ tools: [{ type: "web_search_20250305", name: "web_search" }] }, "thinking"],
  [{ model: "claude-haiku-5-5", thinking: { type: "disabled" } }, "text"],
  [{ model: "claude-haiku-4-5-20251001", temperature: 0, messages: [user("Hi"), assistant("{")] }, "text"],
  [{ model: "local", temperature: 0 }, "text"],
])("%j is answered, beginning with %s", async (more, type) => {
  const { ask } = await scripted([{ text: "Hi" }]);
  expect((await ask(more)).content[0].type).toBe(type);
});

test.each([
  [{ model: "claude-haiku-4-5", temperature: 1 }, "no longer part"],
  [{ messages: [user("a"), assistant([{ type: "document" }]), user("b")] }, "document block"],
  [{ messages: [user([{ type: "text", text: "a", citations: [{}] }])] }, "citations"],
])("%j is refused only by the newer version of the API", async (more, why) => {
  const { ask } = await scripted([{ text: "Hi" }]);
  await expect(ask(more, "2026-10-21")).rejects.toThrow(why);
  expect((await ask(more)).type).toBe("message");
});

test("thinking goes back unchanged through a streamed tool loop, and is refused once anything before it changes", async () => {
  const { client, ask } = await scripted([{ text: "On it", tool: "set_tempo" }, ...Array(3).fill({ text: "Done" })]);
  const { content } = await client.messages.stream(ASKED).finalMessage();
  expect(content.map(({ type }) => type)).toEqual(["thinking", "text", "tool_use"]);
  const answer = user([{ ...result, tool_use_id: content[2].id }]);
  const messages = [user("Slower"), assistant(content), answer];

  for (const change of [{ system: "It is 9:01." }, { tools: [] }, { messages: messages.with(0, user("Faster")) }])
    await expect(ask({ messages, ...change })).rejects.toThrow("different conversation");
  const edited = assistant(content.with(0, { ...content[0], thinking: "Hm" }));
  await expect(ask({ messages: messages.with(1, edited) })).rejects.toThrow("cannot be modified");

  const marked = user([{ cache_control: { type: "ephemeral" }, text: "Slower", type: "text" }]);
  const second = await ask({ messages: messages.with(0, marked) });
  await ask({ messages: [...messages, assistant(second.content), user("Thanks")] });
  await ask({ system: "It is 9:01.", messages: messages.with(1, assistant(content.slice(1))) });
});

test("a scripted call needs its tool, counting uses no reply, and an error has the API's own type", async () => {
  const { client, ask } = await scripted([{ tool: "set_volume" }, { error: 529 }]);
  expect((await client.messages.countTokens(ASKED)).input_tokens).toBeGreaterThan(0);
  await expect(ask()).rejects.toThrow("offers no such tool");
  await expect(ask()).rejects.toThrow("overloaded_error");
});

test("a conversation that goes on with the real model brings it no scripted thinking", async () => {
  const real = await serveModel(({ body }) => ({ text: body.messages[1].content.map(({ type }) => type).join() }));
  onTestFinished(real.close);
  const { model, ask } = await scripted([{ text: "Hi" }], { ANTHROPIC_BASE_URL: real.url, ANTHROPIC_API_KEY: "dummy" });
  const { content } = await ask();
  model.script([]);
  expect((await ask({ messages: [user("Slower"), assistant(content), user("More")] })).content[0].text).toBe("text");
});

test("any JSON in place of a part of a request is answered or refused for a stated reason", async () => {
  const { client, model } = await scripted([]);
  const anywhere = fc
    .tuple(fc.nat(4), fc.jsonValue({ maxDepth: 2 }))
    .map(([place, value]) =>
      [
        { system: value },
        { tools: [value] },
        { messages: [value] },
        afterCall(value),
        afterCall({ ...result, content: value }),
      ].at(place),
    );
  const property = fc.asyncProperty(anywhere, async (more) => {
    model.script([{ text: "Hi" }]);
    const reply = client.post("/v1/messages", { body: { ...ASKED, ...more } });
    expect(await reply.then(({ type }) => type, String)).toMatch(/^message$|^BadRequestError: 400 (?!.*is not JSON)/);
  });
  await fc.assert(property, { seed: 3, numRuns: 100 });
});
