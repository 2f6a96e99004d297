import { z } from "zod";
import { defineTool, handedIn, Refusal } from "../../domain/ports/tool.ts";
import { criteriaOf, reviseSpec, Spec, StoryDraft } from "../../domain/spec/spec.ts";
import { bullets, specMarkdown } from "../../domain/views/documents.ts";
import { askForResult } from "../ask-for-result.ts";
import { currentSpec, type RoleContext, recordSpec } from "../context.ts";

const Revision = z.strictObject({
  add: z.array(StoryDraft.omit({ source: true })).default([]),
  drop: z.array(z.string()).default([]).describe("Ids of criteria that the notes cancel or contradict"),
});

/** The one way in which criteria change once building has begun: the planner carries out what the user said. */
export function applyNotes(context: RoleContext, key: string): Promise<Spec> {
  const { history, journal } = context;
  const { ledger, notes } = history;
  return journal.step(key, Spec, async () => {
    const [spec, applied, upTo] = [currentSpec(context), ledger.notesApplied, notes.length];
    await askForResult(context, {
      role: "planner",
      key,
      system: context.say("planner"),
      task: context.say("planner-notes", {
        notes: bullets(notes.slice(applied).map(({ text }) => text)),
        spec: specMarkdown(spec),
      }),
      tool: defineTool({
        name: "revise_spec",
        description: "Change the criteria as the notes ask. Two empty lists leave them as they are.",
        input: Revision,
        async run({ add, drop }) {
          const unknown = drop.find((id) => !criteriaOf(spec).some((each) => each.id === id));
          if (unknown) throw new Refusal(`There is no criterion ${unknown}.`);
          const revised = reviseSpec(spec, `N${upTo}`, add, drop);
          if (criteriaOf(revised).length === 0) throw new Refusal("At least one criterion must remain.");
          context.exchange.publish("spec.md", specMarkdown(recordSpec(context, revised, upTo)));
          return handedIn();
        },
      }),
      isDone: () => ledger.notesApplied >= upTo,
    });
    return currentSpec(context);
  });
}
