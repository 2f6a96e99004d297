import { z } from "zod";
import { defineTool, Refusal, type Tool } from "../../domain/ports/tool.ts";
import type { EventOf } from "../../domain/state/events.ts";

const line = z.string().trim().min(1);
const Handoff = z.object({
  state: line.describe("What is done and known to work, what is half done, and where it lies. Markdown."),
  decisions: z.array(line).describe("What you chose and why, and what you tried that failed."),
  nextSteps: z.array(line).min(1).describe("What to do next, in order."),
});

const EARLIER = "# An earlier handoff, which may be out of date\n\n";

/** `accept` gets the handoff as Markdown, and says whether one was wanted. */
export function handoffTool(accept: (markdown: string) => boolean): Tool {
  const list = (items: string[]): string => items.map((item) => `- ${item}`).join("\n") || "None.";
  return defineTool({
    name: "write_handoff",
    description: "Pass your work to a fresh conversation. Call it only when you are told that your context is full.",
    input: Handoff,
    async run({ state, decisions, nextSteps }) {
      const markdown = `## State\n\n${state}\n\n## Decisions\n\n${list(decisions)}\n\n## Next steps\n\n${list(nextSteps)}`;
      if (!accept(markdown)) throw new Refusal("There is still room. Go on: you will be told when to hand off.");
      return "Recorded.";
    },
  });
}

/** The facts that the harness knows, and with them the last handoff that the role itself wrote. */
export function harnessHandoff(facts: string, previous: EventOf<"handoff-written"> | undefined): string {
  const written = previous?.by === "agent" ? previous.markdown : previous?.markdown.split(EARLIER)[1];
  return written ? `${facts}\n\n${EARLIER}${written}` : facts;
}
