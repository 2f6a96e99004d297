import { call, shellCall } from "../agent/claude/scripted-calls.ts";
import type { Turn } from "../app/fakes/scripted-reply.ts";
import type { ModelRequest } from "./model-server.ts";

export * from "../agent/claude/scripted-calls.ts";

/** What a scripted role does when it is given a task that matches `cue`. */
export interface Scene {
  role: string;
  cue: RegExp;
  /** A function is given the conversation so far, as JSON. */
  turns: (Turn | ((conversation: string, request: ModelRequest) => Turn))[];
}

/**
 * The next turn of the scene that the conversation was last cued into. It depends on the request alone, so a script
 * carries on in a new process, and plays a scene from its start when a resume gives the task again.
 */
export function nextTurn(scenes: Scene[], request: ModelRequest): Turn {
  const { body, headers } = request;
  let played = 0;
  for (const { role, content } of body.messages.toReversed()) {
    if (role === "assistant") played += 1;
    if (role !== "user") continue;
    const texts = typeof content === "string" ? [content] : content.flatMap((block) => block.text ?? []);
    for (const said of texts.toReversed()) {
      const found = scenes.find((each) => each.role === headers["x-whetstone-role"] && each.cue.test(said));
      if (!found) continue;
      const turn = found.turns[played] ?? { text: "Done." };
      return typeof turn === "function" ? turn(JSON.stringify(body.messages), request) : turn;
    }
  }
  return { text: "The script has nothing for this task." };
}

export const scene = (role: string, cue: RegExp, ...turns: (Turn | Turn[])[]): Scene => ({
  role,
  cue,
  turns: turns.flat(),
});

export const commitAndHandOver = (summary: string): Turn[] => [
  shellCall(`git add -A && git commit -qm "${summary}"`, "commit"),
  call("hand_over", { summary }),
];
