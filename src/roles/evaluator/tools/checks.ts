import { isEqual } from "ohash";
import { z } from "zod";
import { shownSteps } from "../../../checks/tool/browser-tool.ts";
import type { Check, CheckResult } from "../../../domain/checks/check.ts";
import { keepsExpectations, type StoredCheck, whyNoProof } from "../../../domain/checks/proof.ts";
import { TypedCheckSteps } from "../../../domain/checks/step-lines.ts";
import { defineTool, Refusal, type Tool } from "../../../domain/ports/tool.ts";
import { showsBug } from "../../../domain/qa/verdict.ts";
import type { NewEvent } from "../../../domain/state/events.ts";
import { evidenceOn } from "../../../domain/state/ledger.ts";
import { bullets, paragraphs, resultText } from "../../../domain/views/documents.ts";
import { effectsText } from "../../../domain/views/effects.ts";
import { replayStored, tryChecks } from "../../replay-checks.ts";
import {
  criterionNamed,
  type Draft,
  type EvaluatorContext,
  nextCheckId,
  requireStillCatches,
  setupsOf,
  titleFrom,
} from "./context.ts";
import { Body, checkOf, draftOf, keepDraft } from "./drafts.ts";
import { transaction } from "./transaction.ts";

const Submitted = z.strictObject({ criterion: z.string().optional(), title: z.string().optional(), ...Body.shape });

/** A submitted check that could prove its criterion, or the objection to it. */
type Entry = { draft: Draft; criterion: string } & ({ check: Check } | { objection: string });
type Sound = Extract<Entry, { check: Check }>;

export function saveChecks(evaluation: EvaluatorContext): Tool {
  const { context, ledger, checkpoint } = evaluation;

  function entryOf({ criterion: named, title, ...body }: z.infer<typeof Submitted>): Entry {
    let draft: Draft = { use: body.use, steps: body.steps ?? [], criterion: named, title };
    try {
      const source = draftOf(evaluation, body);
      draft = { ...source, criterion: named ?? source.criterion, title: title?.trim() || source.title };
      const criterion = criterionNamed(evaluation, draft.criterion);
      const check = checkOf(evaluation, draft, draft.title ?? titleFrom(criterion));
      const objection = whyNoProof(criterion, check);
      return { draft, criterion: criterion.id, ...(objection ? { objection } : { check }) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { draft, criterion: draft.criterion ?? "A check", objection: error.message };
    }
  }

  function keep(criterion: string, check: Check, result: CheckResult): string {
    const twin = [...ledger.checks.values()].find((each) => each.criterion === criterion && isEqual(each.check, check));
    if (twin) return twin.id;
    const stored = { id: nextCheckId(evaluation), criterion, check };
    context.journal.append(
      { type: "check-saved", round: evaluation.round.number, stored },
      { type: "check-replayed", checkpoint, check: stored.id, result },
    );
    return stored.id;
  }

  // Checks on one page log the same errors, which are told once.
  const logged = new Set<string>();
  function withNewLog({ problem, ...result }: CheckResult): CheckResult {
    const log = problem?.log?.filter((line) => !logged.has(line) && logged.add(line));
    return { ...result, problem: problem && { ...problem, log } };
  }

  function settle({ criterion, draft, check }: Sound, result: CheckResult): string {
    if (result.problem?.cause === "blocked") {
      return `${criterion}: needs a write, so it stays unverified (${keep(criterion, check, result)}). Nothing more to do.`;
    }
    const [setup] = setupsOf(evaluation, [check]);
    const outcome =
      result.status === "passed"
        ? `passed, kept as ${keep(criterion, check, result)}`
        : `NOT kept (${keepDraft(evaluation, { ...draft, replay: { result, setup } })}), ${resultText(withNewLog(result))}`;
    return [`${criterion}: ${outcome}`, ...effectsText(result, { ofPage: result.status !== "passed" })].join("\n  ");
  }

  return defineTool({
    name: "save_checks",
    description: "Replay checks, each from fresh data, and keep those that pass as proof of their criteria.",
    input: z.strictObject({ checks: z.array(Submitted).min(1) }),
    // A criterion's own words make as good a title as any that a model is paid to write.
    shown: z.object({ checks: z.array(Submitted.omit({ title: true })) }),
    prepare({ checks }) {
      // What the browser has recorded may yet change, by an earlier call of this reply.
      for (const entry of checks.filter(({ from }) => from !== "browser").map(entryOf)) {
        if ("check" in entry) evaluation.replays.begin({ ...entry, as: "proof" });
      }
    },
    run({ checks }) {
      const entries = checks.map(entryOf);
      const sound = entries.filter((entry) => "check" in entry);
      const basis = () =>
        setupsOf(
          evaluation,
          sound.map(({ check }) => check),
        );
      return transaction(basis, async () => {
        const results = await Promise.all(sound.map((entry) => evaluation.replays.resultOf({ ...entry, as: "proof" })));
        if (sound.length > 0) evaluation.tried.add("check");
        return () => {
          const lines = entries.map((entry) =>
            "check" in entry
              ? settle(entry, results[sound.indexOf(entry)] as CheckResult)
              : `${entry.criterion}: NOT kept (${keepDraft(evaluation, entry.draft)}), ${entry.objection}`,
          );
          const hasFailures = results.some(
            ({ status, problem }) => status === "failed" && problem?.cause !== "blocked",
          );
          return paragraphs(bullets(lines), hasFailures && context.say("check-not-kept"));
        };
      });
    },
  });
}

export function saveSetup(evaluation: EvaluatorContext): Tool {
  const { context, ledger, checkpoint } = evaluation;
  const fields = {
    name: z.string().regex(/^[a-z0-9][a-z0-9-]*$/),
    reason: z.string().optional().describe("Only when replacing a set-up"),
  };
  const usersOf = (name: string): StoredCheck[] =>
    [...ledger.checks.values()].filter(({ check }) => check.use === name);

  async function trySetup(name: string, steps: Check["steps"], reason: string | undefined): Promise<() => void> {
    const old = Object.hasOwn(ledger.setups, name) ? ledger.setups[name] : undefined;
    if (isEqual(old, steps)) return () => {};
    if (old && !reason)
      throw new Refusal(`Checks already use "${name}". Choose another name, or give a reason to replace it.`);
    const [result] = await tryChecks(context, checkpoint, [{ check: { title: name, steps } }]);
    if (result?.status === "failed" || result?.status === "flaky")
      throw new Refusal(`Not saved: it ${resultText(result)}`);

    const setups = { ...ledger.setups, [name]: steps };
    const users = usersOf(name);
    const { results } = evidenceOn(ledger, checkpoint);
    const after = await tryChecks(context, checkpoint, users, {
      setups,
      examines: (index) => Boolean(results.get(users[index]?.id ?? "")?.survived),
    });
    for (const [index, user] of users.entries()) {
      const [was, is] = [results.get(user.id), after[index]];
      const flips =
        was?.status === "passed" ? is?.status !== "passed" : showsBug(was) && was?.problem?.step !== 0 && !showsBug(is);
      if (flips) throw new Refusal(`Not saved: it would change the result of ${user.id}. Save it under another name.`);
      await requireStillCatches(evaluation, user, setups);
    }
    const replays = users.flatMap(({ id }, index): NewEvent[] => {
      const result = after[index];
      return result ? [{ type: "check-replayed", checkpoint, check: id, result }] : [];
    });
    return () => context.journal.append({ type: "setup-saved", name, steps, amendment: old && reason }, ...replays);
  }

  return defineTool({
    name: "save_setup",
    description: "Name steps that several checks start with, such as signing in. A check runs them first with `use`.",
    input: z.strictObject({
      ...fields,
      steps: TypedCheckSteps,
    }),
    shown: z.object({ ...fields, steps: shownSteps }),
    async run({ name, steps, reason }) {
      await transaction(
        () => [ledger.setups[name], usersOf(name)],
        () => trySetup(name, steps, reason),
      );
      await replayStored(context, checkpoint);
      return "Saved.";
    },
  });
}

export function retargetCheck(evaluation: EvaluatorContext): Tool {
  const { ledger, checkpoint } = evaluation;
  const fields = { id: z.string(), reason: z.string().trim().min(1) };
  return defineTool({
    name: "retarget_check",
    description:
      "Mend a check that lost its way, with `fix` or with all its `steps` again. Expected values may not change.",
    input: z.strictObject({ ...fields, ...Body.shape }),
    async run({ id, reason, ...body }) {
      const stored = ledger.checks.get(id);
      if (!stored) throw new Refusal(`There is no check ${id}.`);
      const current = evidenceOn(ledger, checkpoint).results.get(id);
      if (current?.status === "passed" || showsBug(current)) {
        throw new Refusal(`${id} found its targets and ${current?.status}, so it stands as it is.`);
      }
      const check = amendedBy(evaluation, stored, body);
      if (!keepsExpectations(stored.check, check)) {
        throw new Refusal(
          "Keep every expectation and restart, in order and with its expected values. You may add more.",
        );
      }
      return `${id} now: ${resultText(await amend(evaluation, { ...stored, check }, reason))}`;
    },
  });
}

/** With no steps of its own, a `fix` is to the stored check. */
export function amendedBy(evaluation: EvaluatorContext, { id, check }: StoredCheck, body: Body): Check {
  return checkOf(evaluation, draftOf(evaluation, { ...(body.fix && { from: id }), ...body }), check.title);
}

/** Replaces a stored check, and returns how the new one fares on this checkpoint. */
export async function amend(evaluation: EvaluatorContext, amended: StoredCheck, reason: string): Promise<CheckResult> {
  const { context, ledger, checkpoint, round } = evaluation;
  const replaced = ledger.checks.get(amended.id);
  const findings = (): string[] =>
    [...ledger.findings.values()].flatMap(({ id, check }) => (check === amended.id ? id : []));
  return transaction(
    () => [setupsOf(evaluation, [amended.check]), findings()],
    async () => {
      const [result] = await tryChecks(context, checkpoint, [amended], {
        examines: () => amended.criterion !== undefined,
      });
      if (!result || !(result.status === "passed" || showsBug(result))) {
        throw new Refusal(`Not changed: the new steps settle nothing. ${result ? resultText(result) : ""}`);
      }
      await requireStillCatches(evaluation, amended);
      return () => {
        if (ledger.checks.get(amended.id) !== replaced)
          throw new Refusal(`Not changed: another evaluator has just changed or withdrawn ${amended.id}.`);
        context.journal.append(
          { type: "check-saved", round: round.number, stored: amended, amendment: reason },
          { type: "check-replayed", checkpoint, check: amended.id, result },
        );
        return result;
      };
    },
  );
}
