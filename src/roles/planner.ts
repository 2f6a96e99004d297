import { dollars } from "../domain/cost.ts";
import type { Planner } from "../domain/crew.ts";
import { Paused } from "../domain/errors.ts";
import { criteriaOf, numberSpec, Spec, SpecDraft } from "../domain/spec.ts";
import { defineTool } from "../domain/tool.ts";
import { atDesk } from "./desk.ts";
import { specMarkdown } from "./markdown.ts";
import { applyNotes } from "./notes.ts";
import { letUserReview } from "./plan-review.ts";
import { cutIntoSprints } from "./stages.ts";
import { currentSpec, type Workshop } from "./workshop.ts";

export function planner(shop: Workshop): Planner {
  const { journal } = shop;
  return {
    plan: (key, brief) =>
      journal.step(key, Spec, async () => {
        await writeSpec(shop, key, brief);
        if (journal.history.settings.reviewPlan) letUserReview(shop);
        shop.publish("spec.md", specMarkdown(currentSpec(shop)));
        return currentSpec(shop);
      }),
    cutIntoSprints: (key) => cutIntoSprints(shop, key),
    applyNotes: (key) => applyNotes(shop, key),
  };
}

async function writeSpec(shop: Workshop, key: string, brief: string): Promise<void> {
  const { ledger, settings } = shop.journal.history;
  await atDesk(shop, {
    role: "planner",
    key,
    system: shop.say("planner"),
    task: shop.say("planner-task", { brief, budget: dollars(settings.budget) }),
    tool: defineTool({
      name: "submit_spec",
      description: "Hand in the whole spec. Text fields are Markdown.",
      input: SpecDraft,
      async run(draft) {
        const spec = numberSpec(draft);
        shop.journal.append({ type: "spec-written", spec });
        return `Accepted, with ${criteriaOf(spec).length} stories. End your turn.`;
      },
    }),
    isDone: () => Boolean(ledger.spec),
  });
  if (!ledger.spec) throw new Paused("The planner handed in no valid spec, so nothing was built. Resume to ask again.");
}
