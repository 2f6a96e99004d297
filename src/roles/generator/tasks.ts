import { improvementUnderWay } from "../../domain/qa/improvements.ts";
import { roundInWorkspace, stillDue } from "../../domain/state/ledger.ts";
import { dollars } from "../../domain/state/spend.ts";
import { someOf } from "../../domain/util/text.ts";
import {
  bullets,
  criterionLine,
  paragraphs,
  reviewMarkdown,
  section,
  specMarkdown,
} from "../../domain/views/documents.ts";
import { currentRound, currentSpec, type RoleContext, verdictOn } from "../context.ts";

const MOST_FILES_NAMED = 50;
/** A task is said again after each compaction or reset, so a longer one would leave no room to work. */
const MOST_BYTES_OF_BRIEF_AND_SPEC = 300_000;

export function handEditsText(context: RoleContext): string {
  const { handEdits } = context.history.ledger;
  if (handEdits.length === 0) return "";
  const more = handEdits.length > MOST_FILES_NAMED ? [`and ${handEdits.length - MOST_FILES_NAMED} more`] : [];
  return context.say("generator-hand-edits", { files: bullets([...handEdits.slice(0, MOST_FILES_NAMED), ...more]) });
}

export function userDataText(context: RoleContext): string {
  const paths = context.history.workspace.userData.map(({ name }) => name);
  return paths.length > 0 ? context.say("generator-user-data", { paths: someOf(paths, MOST_FILES_NAMED) }) : "";
}

/** The values that every task of the generator's can use. */
export function taskValues(context: RoleContext): Record<string, string> {
  const { settings, spend, start, ledger } = context.history;
  const spec = specMarkdown(currentSpec(context));
  context.exchange.publish("brief.md", start.brief);
  return {
    round: String(ledger.rounds.length),
    left: dollars(Math.max(0, settings.budget - spend.usd)),
    brief: start.brief,
    spec,
    specFile: context.exchange.publish("spec.md", spec),
  };
}

/** The same for a role that can read files. It always gets the whole brief, and a long spec by its file. */
export function builderValues(context: RoleContext): Record<string, string> {
  const values = taskValues(context);
  const isLong = Buffer.byteLength(`${values.brief}${values.spec}`) > MOST_BYTES_OF_BRIEF_AND_SPEC;
  return isLong ? { ...values, spec: context.say("long-spec", values) } : values;
}

/** What the generator is asked in the open round. It is made from the ledger, so a resume makes it anew. */
export function taskForRound(context: RoleContext): string {
  const { ledger, settings } = context.history;
  const { stage, number } = currentRound(context);
  const last = roundInWorkspace(ledger);
  const verdict = last && verdictOn(context, last);
  const review = last && verdict && reviewMarkdown(ledger, last, verdict, settings.thresholds);
  const news = [
    ledger.restored !== undefined && context.say("generator-restored", { restored: String(ledger.restored) }),
    handEditsText(context),
    section(
      "Set aside by the owner, so spend nothing on them",
      bullets([...ledger.waivers].map(([id, why]) => `${id}: ${why}`)),
    ),
  ];

  const improvement = improvementUnderWay(ledger);
  if (last && verdict && improvement?.round === number) {
    const features = currentSpec(context)
      .features.slice(ledger.saved.get(last.number)?.spec?.features.length)
      .map(({ title, description, criteria }) =>
        section(title, paragraphs(description, bullets(criteria.map(criterionLine)))),
      );
    const values = { ...taskValues(context), features: paragraphs(...features) };
    return paragraphs(context.say(`generator-${improvement.aim}`, values), ...news, review);
  }
  if (stage && last?.stage?.key !== stage.key) {
    const due = stillDue(ledger, stage);
    const carried =
      verdict?.needsRepair || verdict?.knownIssues.length ? section("Still open from before", review) : "";
    const values = { ...taskValues(context), title: stage.title, due: bullets(due.map(criterionLine)) };
    return paragraphs(context.say("generator-stage", values), ...news, carried);
  }
  if (!review) return paragraphs(context.say("generator-build", builderValues(context)), ...news);
  const wasCutShort = !ledger.handovers.some(({ round }) => ledger.rounds[round - 1]?.checkpoint === last.checkpoint);
  return paragraphs(
    context.say("generator-repair", taskValues(context)),
    ...news,
    wasCutShort && context.say("generator-cut-short"),
    review,
  );
}
