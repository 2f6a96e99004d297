import { roundInWorkspace, stillDue } from "../../domain/state/ledger.ts";
import { dollars } from "../../domain/state/spend.ts";
import {
  bullets,
  criterionLine,
  paragraphs,
  reviewMarkdown,
  section,
  specMarkdown,
} from "../../domain/views/documents.ts";
import { currentRound, currentSpec, verdictOn, type Workshop } from "../context.ts";

const MOST_FILES_NAMED = 50;
/** A task is said again after each compaction or reset, so a longer one would leave no room to work. */
const MOST_BYTES_OF_BRIEF_AND_SPEC = 300_000;

export function handEditsText(shop: Workshop): string {
  const { handEdits } = shop.journal.history.ledger;
  if (handEdits.length === 0) return "";
  const more = handEdits.length > MOST_FILES_NAMED ? [`and ${handEdits.length - MOST_FILES_NAMED} more`] : [];
  return shop.say("generator-hand-edits", { files: bullets([...handEdits.slice(0, MOST_FILES_NAMED), ...more]) });
}

/** The values that every task of the generator's can use. */
export function taskValues(shop: Workshop): Record<string, string> {
  const { settings, spend, start, ledger } = shop.journal.history;
  const spec = specMarkdown(currentSpec(shop));
  shop.publish("brief.md", start.brief);
  return {
    round: String(ledger.rounds.length),
    left: dollars(Math.max(0, settings.budget - spend.usd)),
    brief: start.brief,
    spec,
    specFile: shop.publish("spec.md", spec),
  };
}

/** The same for a role that can read files. It always gets the whole brief, and a long spec by its file. */
export function builderValues(shop: Workshop): Record<string, string> {
  const values = taskValues(shop);
  const isLong = Buffer.byteLength(`${values.brief}${values.spec}`) > MOST_BYTES_OF_BRIEF_AND_SPEC;
  return isLong ? { ...values, spec: shop.say("long-spec", values) } : values;
}

/** What the generator is asked in the open round. It is made from the ledger, so a resume makes it anew. */
export function taskForRound(shop: Workshop): string {
  const { ledger, settings } = shop.journal.history;
  const { stage } = currentRound(shop);
  const last = roundInWorkspace(ledger);
  const verdict = last && verdictOn(shop, last);
  const review = last && verdict && reviewMarkdown(ledger, last, verdict, settings.thresholds);
  const news = [
    ledger.restored !== undefined && shop.say("generator-restored", { restored: String(ledger.restored) }),
    handEditsText(shop),
    section(
      "Set aside by the owner, so spend nothing on them",
      bullets([...ledger.waivers].map(([id, why]) => `${id}: ${why}`)),
    ),
  ];

  if (stage && last?.stage?.key !== stage.key) {
    const due = stillDue(ledger, stage);
    const carried =
      verdict?.needsRepair || verdict?.knownIssues.length ? section("Still open from before", review) : "";
    const values = { ...taskValues(shop), title: stage.title, due: bullets(due.map(criterionLine)) };
    return paragraphs(shop.say("generator-stage", values), ...news, carried);
  }
  if (!review) return paragraphs(shop.say("generator-build", builderValues(shop)), ...news);
  const wasCutShort = !ledger.handovers.some(({ round }) => ledger.rounds[round - 1]?.checkpoint === last.checkpoint);
  return paragraphs(
    shop.say("generator-repair", taskValues(shop)),
    ...news,
    wasCutShort && shop.say("generator-cut-short"),
    review,
  );
}
