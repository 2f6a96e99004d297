import { useRef, useState } from "react";
import { queries, request } from "./api";
import { Field, Form } from "./Form";

export type Action = { tool: string; label: string; result: unknown };
type Event = { text?: string; action?: Action; error?: string; history?: unknown[] };
type Line = { id: number; from: "user" | "assistant" | "action"; text: string };

async function* eventsOf(response: Response): AsyncGenerator<Event> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** A conversation with the server's tool loop. `onAction` is the place to offer an undo. */
export function Assistant({ onAction }: { onAction?(action: Action): void }) {
  const history = useRef<unknown[]>([]);
  const [lines, setLines] = useState<Line[]>([]);
  const say = (from: Line["from"], text: string) =>
    setLines((all) => {
      const last = all.at(-1);
      if (from === "assistant" && last?.from === from) return all.with(-1, { ...last, text: last.text + text });
      return [...all, { id: all.length, from, text }];
    });

  async function send(text: string) {
    const response = await request("POST", "/assistant", { text, history: history.current });
    say("user", text);
    for await (const event of eventsOf(response)) {
      if (event.text) say("assistant", event.text);
      if (event.history) history.current = event.history;
      if (event.error) throw new Error(event.error);
      if (!event.action) continue;
      say("action", event.action.label);
      queries.invalidateQueries();
      onAction?.(event.action);
    }
  }

  return (
    <>
      <div role="log">
        {lines.map(({ id, from, text }) => (
          <p key={id} className={from}>
            {text}
          </p>
        ))}
      </div>
      <Form onSubmit={({ text }) => send(String(text))} resets>
        <Field name="text" label="Message" />
        <button type="submit">Send</button>
      </Form>
    </>
  );
}
