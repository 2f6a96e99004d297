import { basename } from "node:path";
import { z } from "zod";
import { defineTool, handedIn, Refusal, type Tool } from "../../domain/ports/tool.ts";
import { criteriaBrokenBy } from "../../domain/qa/finding.ts";
import { withInherited } from "../../domain/spec/inherited-spec.ts";
import { Criterion, Spec } from "../../domain/spec/spec.ts";
import { bullets, criterionLine } from "../../domain/views/documents.ts";
import { askForResult } from "../ask-for-result.ts";
import { currentSpec, type RoleContext, recordSpec } from "../context.ts";
import { criterionNamed, type EvaluatorContext } from "./tools/context.ts";

const Mark = z.strictObject({
  id: z.string(),
  kind: Criterion.shape.kind.optional(),
  keepsData: z.boolean().optional(),
  promises: Criterion.shape.promises,
  apiOnly: z.boolean().optional(),
});
type Mark = z.infer<typeof Mark>;

const MARKING = {
  name: "mark_criteria",
  description: "Mark the criteria that are not plain checked ones.",
  input: z.strictObject({ marks: z.array(Mark) }),
};

function marked(id: string, text: string, marks: Mark[]): Criterion {
  const { kind = "checked", keepsData = false, promises, apiOnly } = marks.find((each) => each.id === id) ?? {};
  return { id, text, source: "brief", kind, story: !apiOnly, keepsData, promises };
}

/**
 * Makes a spec of criteria that no planner wrote. Where the app exists, whoever tests a criterion marks it, with the
 * app in view. Otherwise they are marked now.
 */
export function adoptCriteria(context: RoleContext, key: string, texts: string[]): Promise<Spec> {
  const { history, journal } = context;
  const { ledger, start, settings } = history;
  const ids = texts.map((_, index) => `F1.${index + 1}`);

  function record(marks: Mark[]): void {
    const criteria = texts.map((text, index) => marked(ids[index] ?? "", text, marks));
    const features = [{ title: "Criteria", description: "As the user wrote them.", criteria }];
    const blank = { overview: start.target?.about ?? "", audience: "", dataModel: "", design: "", assumptions: [] };
    if (start.target) journal.append({ type: "marks-put-off" });
    recordSpec(context, withInherited({ name: basename(start.dir), ...blank, features }, ledger.inherited, []));
  }

  const tool = defineTool({
    ...MARKING,
    async run({ marks }) {
      const unknown = marks.find(({ id }) => !ids.includes(id));
      if (unknown) throw new Refusal(`There is no criterion ${unknown.id}.`);
      record(marks);
      return handedIn();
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
      isDone: () => Boolean(ledger.spec || start.target) || !settings.parts.evaluator,
    });
    // Unmarked is the strictest reading, so an evaluator that says nothing makes no pass easier.
    if (!ledger.spec) record([]);
    return currentSpec(context);
  });
}

/** A criterion can be marked until it has been put to the test, so that none is eased after proving hard to meet. */
export function markInApp(evaluation: EvaluatorContext): Tool {
  const { context, ledger, drafts } = evaluation;
  const isTested = (id: string): boolean =>
    [...drafts.values()].some(({ criterion, replay }) => criterion === id && replay) ||
    [...ledger.checks.values()].some(({ criterion }) => criterion === id) ||
    [...ledger.findings.values()].some((finding) => criteriaBrokenBy(finding).includes(id));
  return defineTool({
    ...MARKING,
    async run({ marks }) {
      const ids = marks.map(({ id }) => criterionNamed(evaluation, id).id);
      const tested = ids.filter(isTested);
      if (tested.length > 0)
        throw new Refusal(`Nothing was marked. It is too late for ${tested.join(", ")}: tested already.`);
      const spec = currentSpec(context);
      const mark = (each: Criterion): Criterion => (ids.includes(each.id) ? marked(each.id, each.text, marks) : each);
      const features = spec.features.map((feature) => ({ ...feature, criteria: feature.criteria.map(mark) }));
      recordSpec(context, { ...spec, features });
      const overruled = marks
        .map(({ id, kind = "checked" }) => ({ kind, criterion: criterionNamed(evaluation, id) }))
        .filter(({ kind, criterion }) => criterion.kind !== kind)
        .map(({ criterion }) => criterionLine(criterion));
      return overruled.length > 0
        ? `Recorded. By their words these still need an action:\n${bullets(overruled)}`
        : "Recorded.";
    },
  });
}
