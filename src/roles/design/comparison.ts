import { join } from "node:path";
import { z } from "zod";
import { defineTool, handedIn, Refusal } from "../../domain/ports/tool.ts";
import type { Critique } from "../../domain/qa/critique.ts";
import { bullets } from "../../domain/views/documents.ts";
import { askForResult } from "../ask-for-result.ts";
import type { QaContext } from "../context.ts";
import { imagesOf } from "./examples.ts";

/** Asks a fresh evaluator which of two iterations is better. It sees them as A and B, with no numbers or scores. */
export function comparePair(
  context: QaContext,
  key: string,
  first: Critique,
  second: Critique,
): Promise<number | null> {
  const pages = { A: first, B: second };
  const seen = new Set<string>();
  let winner: number | null = null;
  const Label = z.enum(["A", "B"]);

  const view = defineTool({
    name: "view",
    description: "See one of the two pages.",
    input: z.strictObject({ page: Label }),
    async run({ page }) {
      const { pictures, measurements, opinion } = pages[page];
      seen.add(page);
      const captions = pictures.map(({ caption }) => caption).join("; ");
      return {
        text: `Page ${page}: ${captions}.\nIn use: ${opinion?.behaviour}\n${bullets(measurements)}`,
        images: await imagesOf(pictures.map(({ file }) => join(context.testBed.picturesDir, file))),
      };
    },
  });
  const prefer = defineTool({
    name: "prefer",
    description: "Say which page is better.",
    input: z.strictObject({ reason: z.string().trim().min(1), page: Label }),
    async run({ page, reason }) {
      if (seen.size < 2) throw new Refusal("View both pages first.");
      winner = pages[page].round;
      context.journal.append({ type: "compared", first: first.round, second: second.round, winner, reason });
      return handedIn();
    },
  });

  return context.journal.step(key, z.int().nullable(), async () => {
    await askForResult(context, {
      role: "evaluator",
      key,
      system: context.say("critic-compare"),
      task: context.say("critic-compare-task", { brief: context.history.start.brief }),
      aids: [view],
      tool: prefer,
      isDone: () => winner !== null,
    });
    return winner;
  });
}
