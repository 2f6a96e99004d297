import { z } from "zod";
import { refusal, refuse, Text } from "./errors.js";

const MODEL = process.env.ANTHROPIC_MODEL || "claude-opus-5-6";
const MOST_TURNS = 10;
const Question = z.object({ text: Text, history: z.array(z.looseObject({})).default([]) });

/**
 * A route that streams the model's work as lines of JSON: text, action, history or error. A tool has a `description`,
 * a zod `input`, `run(input, req)`, and a `label` that the user is shown once it has run.
 */
export const assistant = (system, tools) => async (req, res) => {
  const { text, history } = Question.parse(req.body);
  if (!process.env.ANTHROPIC_API_KEY)
    throw refuse(409, "To switch the assistant on, start the app with ANTHROPIC_API_KEY set.");
  const send = (event) => res.write(`${JSON.stringify(event)}\n`);

  async function use({ name, input }) {
    try {
      if (!Object.hasOwn(tools, name)) throw refuse(404, "There is no such tool.");
      const result = (await tools[name].run(tools[name].input.parse(input), req)) ?? null;
      send({ action: { tool: name, label: tools[name].label, result } });
      return { content: JSON.stringify(result) };
    } catch (error) {
      return { content: refusal(error).detail, is_error: true };
    }
  }

  async function converse(messages) {
    // Imported here, because it would slow every start.
    const client = new (await import("@anthropic-ai/sdk")).default();
    const offered = Object.entries(tools).map(([name, { description, input }]) => ({
      name,
      description,
      input_schema: z.toJSONSchema(input, { io: "input" }),
    }));
    for (let turn = 0; turn < MOST_TURNS && !res.closed; turn++) {
      const { content, stop_reason } = await client.messages
        .stream({ model: MODEL, max_tokens: 16_000, system, tools: offered, messages })
        .on("text", (text) => send({ text }))
        .finalMessage();
      if (!["end_turn", "tool_use"].includes(stop_reason))
        return send({ error: "The assistant did not finish. Ask in another way, or for less." });
      const results = [];
      for (const call of content.filter(({ type }) => type === "tool_use"))
        results.push({ type: "tool_result", tool_use_id: call.id, ...(await use(call)) });
      if (content.length > 0) messages.push({ role: "assistant", content });
      if (results.length > 0) messages.push({ role: "user", content: results });
      send({ history: messages });
      if (results.length === 0) return;
    }
    send({ error: "The assistant stopped after many steps. Ask it to go on." });
  }

  res.type("application/x-ndjson");
  await converse([...history, { role: "user", content: text }]).catch((error) => {
    console.error(error);
    send({ error: "The assistant could not answer. Try again." });
  });
  res.end();
};
