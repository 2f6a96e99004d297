import { join } from "node:path";
import { converse } from "../agent/converse.ts";
import { dollars } from "../domain/cost.ts";
import type { Planner } from "../domain/crew.ts";
import { Paused } from "../domain/errors.ts";
import { limitReached } from "../domain/limits.ts";
import { criteriaOf, numberSpec, Spec, SpecDraft } from "../domain/spec.ts";
import { defineTool } from "../domain/tool.ts";
import { specMarkdown } from "./markdown.ts";
import type { Workshop } from "./workshop.ts";

export function planner(shop: Workshop): Planner {
  const { journal } = shop;
  const { ledger } = journal.history;

  const submitSpec = defineTool({
    name: "submit_spec",
    description: "Hand in the whole spec. Text fields are Markdown.",
    input: SpecDraft,
    async run(draft) {
      const spec = numberSpec(draft);
      journal.append({ type: "spec-written", spec });
      return `Accepted, with ${criteriaOf(spec).length} stories. End your turn.`;
    },
  });

  async function writeSpec(key: string, brief: string): Promise<void> {
    const home = join(shop.homesDir, "planner");
    await converse(shop, {
      role: "planner",
      key,
      conversation: key,
      system: shop.say("planner"),
      task: shop.say("planner-task", { brief, budget: dollars(journal.history.settings.budget) }),
      sdkTools: [],
      tools: [submitSpec],
      cwd: home,
      access: { home },
      limit: () => limitReached(journal.history),
      reminder: async () =>
        ledger.spec ? undefined : shop.say("reminder", { missing: "- a spec, through submit_spec" }),
      handoff: async () => "No spec has been accepted yet.",
    });
  }

  return {
    plan: (key, brief) =>
      journal.step(key, Spec, async () => {
        if (!ledger.spec) await writeSpec(key, brief);
        if (!ledger.spec)
          throw new Paused("The planner handed in no valid spec, so nothing was built. Resume to ask again.");
        shop.publish("spec.md", specMarkdown(ledger.spec));
        return ledger.spec;
      }),
  };
}
