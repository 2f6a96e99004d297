import type { Planner } from "../../domain/ports/crew.ts";
import { defineTool, handedIn, Refusal, type Tool } from "../../domain/ports/tool.ts";
import { withInherited } from "../../domain/spec/inherited-spec.ts";
import { newCriteriaOf, numberSpec, Spec, SpecDraft } from "../../domain/spec/spec.ts";
import { dollars } from "../../domain/state/spend.ts";
import { Paused } from "../../domain/util/errors.ts";
import { duration } from "../../domain/util/text.ts";
import { specMarkdown } from "../../domain/views/documents.ts";
import { STACK_NAMES } from "../../workspace/stacks.ts";
import { askForResult } from "../ask-for-result.ts";
import { currentSpec, type RoleContext, recordSpec } from "../context.ts";
import { applyNotes } from "./apply-notes.ts";
import { coverBrief } from "./coverage.ts";
import { letUserReview } from "./plan-review.ts";
import { cutIntoSprints } from "./stages.ts";

/** `existingCode` gives the folder of the code to be changed, if the run changes any. */
export function planner(context: RoleContext, existingCode: () => Promise<string | undefined>): Planner {
  const { history, journal } = context;
  return {
    plan: (key, brief) =>
      journal.step(key, Spec, async () => {
        await writeSpec(context, key, brief, await existingCode());
        await coverBrief(context, key, brief);
        if (history.settings.reviewPlan) letUserReview(context);
        context.exchange.publish("spec.md", specMarkdown(currentSpec(context)));
        return currentSpec(context);
      }),
    cutIntoSprints: (key) => cutIntoSprints(context, key),
    applyNotes: (key) => applyNotes(context, key),
  };
}

async function writeSpec(context: RoleContext, key: string, brief: string, code: string | undefined): Promise<void> {
  const { ledger, settings, deadline, lastWorkAt } = context.history;
  const time = deadline ? ` and ${duration(deadline - lastWorkAt)}` : "";
  const values = { brief, budget: `${dollars(settings.budget)}${time}` };
  const task = code
    ? context.say("planner-change", { ...values, earlier: ledger.inherited ? specMarkdown(ledger.inherited) : "" })
    : context.say("planner-task", { ...values, stack: settings.stack, stacks: STACK_NAMES.join(", ") });
  await askForResult(context, {
    role: "planner",
    key,
    code,
    system: context.say("planner"),
    task,
    tool: submitSpec(context),
    isDone: () => Boolean(ledger.spec),
  });
  if (!ledger.spec)
    throw new Paused(
      "The planner handed in no valid spec, so nothing was built. Resume to ask again, perhaps with a stronger --model.",
    );
}

function submitSpec(context: RoleContext): Tool {
  return defineTool({
    name: "submit_spec",
    description: "Hand in the whole spec. Text fields are Markdown.",
    input: SpecDraft,
    async run({ replaces = [], ...draft }) {
      if (draft.stack !== undefined && !STACK_NAMES.includes(draft.stack))
        throw new Refusal(`stack is one of ${STACK_NAMES.join(", ")}, or left out.`);
      const spec = recordSpec(context, withInherited(numberSpec(draft), context.history.ledger.inherited, replaces));
      return handedIn(`Accepted, with ${newCriteriaOf(spec).length} stories.`);
    },
  });
}
