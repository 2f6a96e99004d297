// Replies of the Messages API, written event by event so that a test can break them.
export const sse = (...events) =>
  events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");

export const opening = (usage = { input_tokens: 100, output_tokens: 1 }) => [
  { type: "message_start", message: { id: "msg_1", type: "message", role: "assistant", content: [], usage } },
  { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
];
export const words = (text) => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } });
export const closing = (output_tokens) => [
  { type: "content_block_stop", index: 0 },
  { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens } },
  { type: "message_stop" },
];

export const beginStream = (response) => response.writeHead(200, { "content-type": "text/event-stream" });

/** A step of a script that sends these events and then breaks the connection. */
export const cutAfter =
  (...events) =>
  (_, response) =>
    void beginStream(response).write(sse(...events), () => response.destroy());
