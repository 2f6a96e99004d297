import { basename } from "node:path";
import { z } from "zod";
import { defineTool, Refusal } from "../../domain/ports/tool.ts";
import { withInherited } from "../../domain/spec/inherited-spec.ts";
import { Criterion, Spec } from "../../domain/spec/spec.ts";
import { bullets } from "../../domain/views/documents.ts";
import { askForResult } from "../ask-for-result.ts";
import { currentSpec, type RoleContext, recordSpec } from "../context.ts";

const Traits = z.strictObject({
  id: z.string(),
  kind: Criterion.shape.kind.optional(),
  keepsData: z.boolean().optional(),
  promises: Criterion.shape.promises,
  apiOnly: z.boolean().optional(),
});
type Traits = z.infer<typeof Traits>;

/** Makes a spec of criteria that no planner wrote. The evaluator marks them before it has seen the app. */
export function adoptCriteria(context: RoleContext, key: string, texts: string[]): Promise<Spec> {
  const { history, journal } = context;
  const { ledger, start, settings } = history;
  const ids = texts.map((_, index) => `F1.${index + 1}`);

  function record(traits: Traits[]): void {
    const criteria = texts.map((text, index): Criterion => {
      const id = ids[index] ?? "";
      const { kind = "checked", keepsData = false, promises, apiOnly } = traits.find((each) => each.id === id) ?? {};
      return { id, text, source: "brief", kind, story: !apiOnly, keepsData, promises };
    });
    const features = [{ title: "Criteria", description: "As the user wrote them.", criteria }];
    const blank = { overview: start.target?.about ?? "", audience: "", dataModel: "", design: "", assumptions: [] };
    recordSpec(context, withInherited({ name: basename(start.dir), ...blank, features }, ledger.inherited, []));
  }

  const tool = defineTool({
    name: "mark_criteria",
    description: "Mark the criteria that are not plain checked ones. An empty list is fine.",
    input: z.strictObject({ marks: z.array(Traits) }),
    async run({ marks }) {
      const unknown = marks.find(({ id }) => !ids.includes(id));
      if (unknown) throw new Refusal(`There is no criterion ${unknown.id}.`);
      record(marks);
      return "Recorded. End your turn.";
    },
  });

  return journal.step(key, Spec, async () => {
    const task = context.say("evaluator-marks-task", {
      criteria: bullets(texts.map((text, index) => `${ids[index]} ${text}`)),
    });
    await askForResult(context, {
      role: "evaluator",
      key,
      system: context.say("evaluator-marks"),
      task,
      tool,
      isDone: () => Boolean(ledger.spec) || !settings.parts.evaluator,
    });
    // Unmarked is the strictest reading, so an evaluator that says nothing makes no pass easier.
    if (!ledger.spec) record([]);
    return currentSpec(context);
  });
}
