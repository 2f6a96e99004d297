import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Tuner } from "../domain/ports/crew.ts";
import { defineTool, handedIn, Refusal } from "../domain/ports/tool.ts";
import { Revision, TUNABLE } from "../domain/qa/prompt-revision.ts";
import { askForResult } from "./ask-for-result.ts";
import type { QaContext } from "./context.ts";
import { AS_GIVEN } from "./evaluator/evaluator.ts";
import { variablesIn } from "./prompts.ts";

/** Every evaluator reads these on every turn, and a prompt that collects patches gets worse. */
const MOST_GROWTH = 1500;

const Edit = z.strictObject({
  prompt: z.enum(TUNABLE),
  replace: z.string().min(1).describe("Text that the prompt has exactly once"),
  with: z.string(),
});
type Edit = z.infer<typeof Edit>;

/** It works in a folder that holds the evaluator's prompts, reviews and transcripts. */
export function tuner(context: QaContext): Tuner {
  return {
    propose: (key, disagreements) =>
      context.journal.step(key, Revision.nullable(), async () => {
        const folder = await context.testBed.copies.codeOf(AS_GIVEN);
        let proposed: Revision | null | undefined;
        const tool = defineTool({
          name: "propose_change",
          description: "Hand in edits to the evaluator's prompts. With no edits, you say that none would help.",
          input: z.strictObject({ reason: z.string().trim().min(1), edits: z.array(Edit) }),
          async run({ reason, edits }) {
            const prompts = edited(edits, (name) => readFileSync(join(folder, "prompts", `${name}.md`), "utf8"));
            proposed = edits.length > 0 ? { reason, prompts } : null;
            return handedIn();
          },
        });
        await askForResult(context, {
          role: "evaluator",
          key,
          system: context.say("tuner", { mostGrowth: String(MOST_GROWTH) }),
          task: disagreements,
          code: folder,
          tool,
          isDone: () => proposed !== undefined,
        });
        return proposed ?? null;
      }),
  };
}

function edited(edits: Edit[], original: (name: string) => string): Revision["prompts"] {
  const prompts: Revision["prompts"] = {};
  for (const edit of edits) {
    const parts = (prompts[edit.prompt] ?? original(edit.prompt)).split(edit.replace);
    if (parts.length !== 2) {
      throw new Refusal(`${edit.prompt} has this text ${parts.length - 1} times, not once: ${edit.replace}`);
    }
    prompts[edit.prompt] = parts.join(edit.with);
  }
  let growth = 0;
  for (const [name, text] of Object.entries(prompts)) {
    if (!text.trim()) throw new Refusal(`${name} cannot be left empty.`);
    if (String(variablesIn(text).sort()) !== String(variablesIn(original(name)).sort())) {
      throw new Refusal(`Leave the {{variables}} of ${name} as they are.`);
    }
    growth += text.length - original(name).length;
  }
  if (growth > MOST_GROWTH) {
    throw new Refusal(`That adds ${growth} characters, and the most is ${MOST_GROWTH}. Rewrite rather than add.`);
  }
  return prompts;
}
