import { isEqual } from "ohash";
import { z } from "zod";
import { hasLostItsWay } from "../../../checks/replay.ts";
import type { Check, CheckResult } from "../../../domain/checks/check.ts";
import { defineTool, Refusal, type Tool } from "../../../domain/ports/tool.ts";
import { criteriaBrokenBy, type Finding, FindingDraft, Ruling } from "../../../domain/qa/finding.ts";
import { isReadOnly } from "../../../domain/settings/target.ts";
import type { NewEvent } from "../../../domain/state/events.ts";
import { evidenceOn, type Ledger, lookUp } from "../../../domain/state/ledger.ts";
import { oneLine } from "../../../domain/util/text.ts";
import { resultText } from "../../../domain/views/documents.ts";
import { amend, amendedBy } from "./checks.ts";
import {
  criterionNamed,
  type Draft,
  type EvaluatorContext,
  evidencePicture,
  nextCheckId,
  setupsOf,
  titleFrom,
} from "./context.ts";
import { Body, checkOf, draftOf, keepDraft } from "./drafts.ts";
import { transaction } from "./transaction.ts";

const alternatives = {
  storedCheck: z.string().optional().describe("Instead of `check`: the id of a stored check that shows it"),
  whyNoCheck: z.string().optional(),
};
const FailingCheck = z.strictObject({
  title: z.string().optional(),
  ...Body.shape,
  failsAt: z.int().positive().optional().describe("The step that shows the bug. By default a draft's own, or the last"),
});

type Filed = z.infer<typeof FindingDraft>;
type Failing = { check: Check; result: CheckResult };

function hasFailingCheck(ledger: Ledger, checkpoint: string, criterion: string): boolean {
  return [...evidenceOn(ledger, checkpoint).results].some(
    ([id, { status, problem }]) =>
      ledger.checks.get(id)?.criterion === criterion && status === "failed" && problem?.cause !== "blocked",
  );
}

export function fileFinding(evaluation: EvaluatorContext): Tool {
  const { context, ledger, checkpoint, round } = evaluation;
  const { target } = context.history.start;

  async function requireFailure(
    check: Check,
    draft: Draft,
    { criterion }: Filed,
    failsAt?: number,
  ): Promise<CheckResult> {
    const [setup] = setupsOf(evaluation, [check]);
    // Where a criterion says that data is kept, a restart is not the same for every criterion.
    const isKnown = isEqual(draft.replay?.setup, setup) && (criterion ?? draft.criterion) === draft.criterion;
    const known = isKnown ? draft.replay?.result : undefined;
    // A draft that lost its way was replayed only once.
    const result =
      known && !hasLostItsWay(known) ? known : await evaluation.replays.resultOf({ check, criterion, as: "finding" });
    evaluation.tried.add("check");
    const step = failsAt ?? draft.replay?.result.problem?.step ?? check.steps.length;
    // A check that fails for a slip of its own could never pass, and would hold the finding open for ever.
    const isSlip =
      !result.problem?.step || result.problem.step !== step || ["check", "blocked"].includes(result.problem.cause);
    if (result.status === "failed" && !isSlip) return result;
    const name = keepDraft(evaluation, { ...draft, criterion, replay: { result, setup } });
    throw new Refusal(
      `Not filed. From fresh data the check must fail at step ${step}. Its result (${name}): ${resultText(result)}`,
    );
  }

  function checkIn(
    { title, failsAt: _, ...body }: z.infer<typeof FailingCheck>,
    filed: Filed,
  ): { steps: Draft; failing: Check } {
    const steps = draftOf(evaluation, body);
    const named = filed.criterion ? titleFrom(criterionNamed(evaluation, filed.criterion)) : `Not so: ${filed.title}`;
    return { steps, failing: checkOf(evaluation, steps, title?.trim() || (steps.title ?? named)) };
  }

  function twinOf({ title }: Filed): Finding | undefined {
    return [...ledger.findings.values()].find((each) => each.title === title && each.checkpoint === checkpoint);
  }

  /** Ties the finding to those other criteria alone that something shows it to break. */
  function file(draft: Filed & Pick<Finding, "check">, failing?: Failing, isShown = true): string {
    const twin = twinOf(draft);
    const tied = [...(twin ? criteriaBrokenBy(twin) : []), isShown && draft.criterion];
    const unshown = criteriaBrokenBy(draft).filter(
      (id) => ledger.tiesLooseEnds && !tied.includes(id) && !hasFailingCheck(ledger, checkpoint, id),
    );
    const shown = (ids: string[]): string[] => ids.filter((id) => !unshown.includes(id));
    const reply = twin
      ? widen(twin, shown(criteriaBrokenBy(draft)), failing && { ...failing, criterion: draft.criterion })
      : record({ ...draft, alsoBreaks: draft.alsoBreaks && shown(draft.alsoBreaks) }, failing);
    if (unshown.length === 0) return reply;
    return `${reply} Nothing shows that it breaks ${unshown.join(" or ")}. For each, file it again under its title, with that \`criterion\` and its own \`check\` or \`whyNoCheck\`.`;
  }

  function saving(id: string, criterion: string | undefined, { check, result }: Failing): NewEvent[] {
    return [
      { type: "check-saved", round: round.number, stored: { id, criterion, check } },
      { type: "check-replayed", checkpoint, check: id, result },
    ];
  }

  /** Takes the ids and records in one go, with the finding's new check if it has one. */
  function record(draft: Filed & Pick<Finding, "check">, failing?: Failing): string {
    const finding: Finding = { ...draft, id: `B${ledger.findings.size + 1}`, round: round.number, checkpoint };
    if (failing) {
      finding.check = nextCheckId(evaluation);
      context.journal.append(...saving(finding.check, draft.criterion, failing), { type: "finding-filed", finding });
    } else {
      context.journal.append({ type: "finding-filed", finding });
    }
    // A check can fail at the right step for the wrong reason, and only its author can tell.
    const seen = evidenceOn(ledger, checkpoint).results.get(finding.check ?? "")?.problem?.message;
    return `Filed as ${finding.id}${finding.check ? ` with check ${finding.check}` : ""}.${seen ? ` It fails: ${oneLine(seen, 200)}` : ""}`;
  }

  function widen(finding: Finding, criteria: string[], failing?: Failing & Pick<Filed, "criterion">): string {
    const added = criteria.filter((id) => !criteriaBrokenBy(finding).includes(id));
    if (added.length === 0) return `Already filed as ${finding.id}.`;
    const alsoBreaks = [...(finding.alsoBreaks ?? []), ...added];
    const evidence =
      failing && added.includes(failing.criterion ?? "")
        ? saving(nextCheckId(evaluation), failing.criterion, failing)
        : [];
    context.journal.append(...evidence, { type: "finding-filed", finding: { ...finding, alsoBreaks } });
    return `${finding.id} now breaks ${added.join(" and ")} too.`;
  }

  return defineTool({
    name: "file_finding",
    description:
      "Report a bug, with a check that expects the right behaviour and so fails now. It stays open until that check " +
      "passes. To tie it to another criterion, file it again under its title with a check of that one.",
    input: z.strictObject({ ...FindingDraft.shape, check: FailingCheck.optional(), ...alternatives }),
    shown: z.object({ ...FindingDraft.shape, check: FailingCheck.omit({ title: true }).optional(), ...alternatives }),
    prepare({ check, ...draft }) {
      // What the browser has recorded may yet change, by an earlier call of this reply.
      if (!check || check.from === "browser" || twinOf(draft)) return;
      try {
        const { steps, failing } = checkIn(check, draft);
        if (!steps.replay) evaluation.replays.begin({ check: failing, criterion: draft.criterion, as: "finding" });
      } catch {
        // The call itself says what is wrong.
      }
    },
    async run({ check, storedCheck, whyNoCheck, ...draft }) {
      for (const id of criteriaBrokenBy(draft)) criterionNamed(evaluation, id);
      const twin = twinOf(draft);
      const widens = twin && draft.criterion && !criteriaBrokenBy(twin).includes(draft.criterion);
      if (twin && !(widens && (check || whyNoCheck))) return file(draft, undefined, false);
      if (check) {
        const { steps, failing } = checkIn(check, draft);
        return transaction(
          () => setupsOf(evaluation, [failing]),
          async () => {
            const result = await requireFailure(failing, steps, draft, check.failsAt);
            return () => file(draft, { check: failing, result });
          },
        );
      }
      if (storedCheck) {
        const result = evidenceOn(ledger, checkpoint).results.get(storedCheck);
        if (!result || result.status === "passed")
          throw new Refusal(`${storedCheck} is not a stored check that fails.`);
        if (result.problem?.cause === "blocked")
          throw new Refusal(`${storedCheck} needed a write, so it shows no bug.`);
        const criterion = draft.criterion ?? ledger.checks.get(storedCheck)?.criterion;
        return file({ ...draft, criterion, check: storedCheck });
      }
      if (target && isReadOnly(target))
        throw new Refusal("Here a finding needs a failing check, to show that no blocked write is behind it.");
      if (!whyNoCheck) {
        throw new Refusal(
          "Add a `check` that fails because of this bug, or say in `whyNoCheck` why no steps can show it.",
        );
      }
      return file(draft);
    },
  });
}

export function revisitFinding(evaluation: EvaluatorContext): Tool {
  const { context, ledger, checkpoint, round } = evaluation;
  return defineTool({
    name: "revisit_finding",
    description: "Say whether an earlier finding is fixed in this build, after trying it again.",
    input: z.strictObject({ id: z.string(), evidence: z.string().trim().min(1), fixed: z.boolean() }),
    async run({ id, evidence, fixed }) {
      const finding = ledger.findings.get(id);
      if (!finding) throw new Refusal(`There is no finding ${id}.`);
      if (fixed && finding.check)
        throw new Refusal(`${id} closes only when ${finding.check} passes. Use retarget_check.`);
      if (fixed && finding.checkpoint === checkpoint) throw new Refusal(`${id} was seen on this very build.`);
      if (fixed) evidencePicture(evaluation);
      context.journal.append({
        type: "finding-revisited",
        round: round.number,
        checkpoint,
        finding: id,
        fixed,
        evidence,
      });
      return "Recorded.";
    },
  });
}

export function ruleOnDispute(evaluation: EvaluatorContext): Tool {
  const { context, ledger, round } = evaluation;
  const disputed = (round.handover?.disputes ?? []).map(({ about }) => about);
  return defineTool({
    name: "rule",
    description: "Decide a dispute. With `amended`, give the corrected check.",
    input: z.strictObject({ ...Ruling.shape, check: Body.optional() }),
    async run({ check, ...ruling }) {
      if (!disputed.includes(ruling.about)) throw new Refusal(`You can rule on: ${disputed.join(", ")}.`);
      let outcome = "";
      if (ruling.decision === "amended") {
        const { stored } = lookUp(ledger, ruling.about);
        if (!stored || !check)
          throw new Refusal("An amendment needs a stored check to amend, and the corrected `check`.");
        const result = await amend(
          evaluation,
          { ...stored, check: amendedBy(evaluation, stored, check) },
          ruling.reason,
        );
        outcome = ` ${stored.id} now: ${resultText(result)}`;
      }
      context.journal.append({ type: "ruled", round: round.number, ruling });
      return `Recorded.${outcome}`;
    },
  });
}
