import { z } from "zod";
import { LiveApp } from "../../app/live-app.ts";
import { browserTools } from "../../checks/tool/browser-tool.ts";
import type { CheckResult } from "../../domain/checks/check.ts";
import type { StoredCheck } from "../../domain/checks/proof.ts";
import { lineOf } from "../../domain/checks/step-lines.ts";
import type { App } from "../../domain/ports/app.ts";
import { defineTool, handedIn, Refusal, type Tool } from "../../domain/ports/tool.ts";
import { Dispute } from "../../domain/qa/finding.ts";
import { ExtraStory, withAdditions } from "../../domain/spec/spec.ts";
import { evidenceOn, lookUp, roundInWorkspace } from "../../domain/state/ledger.ts";
import { AppFailure } from "../../domain/util/errors.ts";
import { counted, oneLine } from "../../domain/util/text.ts";
import { bullets, paragraphs, resultText, stepsText } from "../../domain/views/documents.ts";
import type { Network } from "../../sandbox/network/network.ts";
import { announce, type BuildContext, specGrown } from "../context.ts";
import { sweepOnce } from "../evaluator/sweep-round.ts";
import { whyUnfit } from "../gates/gates.ts";
import { replayAhead } from "../replay-checks.ts";

const MOST_FAILED_STARTS = 5;
/** Each costs a check. A round that is one stage or one builder's share is among many. */
const MOST_ADDITIONS = { wholeApp: 20, part: 5 };
const MOST_SWEPT = 25;

export interface GeneratorTools {
  tools: Tool[];
  close(): Promise<void>;
}

/** The step that a handover would end, and any objection to a checkpoint besides its not starting. */
interface Due {
  key: string;
  objection?(checkpoint: string): Promise<string | undefined>;
}

/** `network` is the generator's own. With nothing `due`, a handover is refused. */
export function generatorTools(context: BuildContext, network: Network, due: Due | undefined): GeneratorTools {
  const live = new LiveApp(context.workspace.host, context.workspace.dir, context.workspace.liveDir, network);
  const start = starter(context, live);
  const browser = browserTools({
    browser: context.testBed.browser(),
    app: async () => live.running ?? start(),
    setups: () => context.history.ledger.setups,
  });
  const { ledger, settings } = context.history;
  const hasChecks = ledger.spec !== undefined || context.history.start.repository !== undefined;
  const canSweep = settings.parts.evaluator && settings.sweepSeconds > 0;
  const ownTests = [...(hasChecks ? [runChecks(context)] : []), ...(canSweep ? [sweepTool(context)] : [])];
  return {
    tools: [appTool(live, start), browser.tool, ...ownTests, handOver(context, due)],
    async close() {
      await browser.close();
      await live.stop();
    },
  };
}

/** Whether the generator is free to go beyond the spec. */
export function mayAdd({ history: { start, ledger } }: BuildContext): boolean {
  return ledger.spec !== undefined && !ledger.spec.keepSmall && !start.repository;
}

/** Saves the workspace, and frees the installs of earlier attempts. */
export async function checkpointWork(context: BuildContext): Promise<string> {
  const checkpoint = await context.workspace.checkpoints.save();
  await context.testBed.copies.keepOnly([checkpoint, roundInWorkspace(context.history.ledger)?.checkpoint]);
  return checkpoint;
}

async function explained<Result>(work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    throw error instanceof AppFailure ? new Refusal(error.message) : error;
  }
}

type Start = (asked?: { fresh: boolean }) => Promise<App>;

/** A reply often holds several calls after a restart. If that failed, they do not each install again and say why. */
function starter({ workspace }: BuildContext, live: LiveApp): Start {
  let failedOn: string | undefined;
  return async (asked) => {
    if (!asked && failedOn && failedOn === (await workspace.checkpoints.save()))
      throw new Refusal("The app did not start, and no file has changed since. Mend it, or try again with `app`.");
    failedOn = undefined;
    return explained(live.start(asked?.fresh ?? false)).catch(async (error: unknown) => {
      if (error instanceof Refusal) failedOn = await workspace.checkpoints.save();
      throw error;
    });
  };
}

function appTool(live: LiveApp, start: Start): Tool {
  return defineTool({
    name: "app",
    description:
      "Run the workspace from its manifest. `restart` installs and starts it, or starts it again with your latest " +
      "changes, and keeps its data. `reset` does the same from freshly seeded data. `logs` shows what it has printed.",
    input: z.strictObject({ action: z.enum(["start", "restart", "reset", "logs"]) }),
    async run({ action }) {
      if (action === "logs") return live.running?.logs() ?? "The app is not running.";
      const app = await start({ fresh: action === "reset" });
      return `Running.\n${bullets(Object.entries(app.services).map(([name, url]) => `${name}: ${url}`))}`;
    },
  });
}

function runChecks(context: BuildContext): Tool {
  const { ledger } = context.history;
  const { checks } = ledger;
  // The review gave the steps of the checks that failed.
  const { results: reviewed } = evidenceOn(ledger, roundInWorkspace(ledger)?.checkpoint);
  const shown = new Set([...reviewed].flatMap(([id, { status }]) => (status === "failed" ? id : [])));

  function problemText({ id, check }: StoredCheck, result: CheckResult): string {
    const failed = check.steps[(result.problem?.step ?? 0) - 1];
    const steps = shown.has(id) ? failed && `That step: ${lineOf(failed)}` : stepsText(check);
    shown.add(id);
    return `${id} "${check.title}" ${resultText(result)}\n${steps ?? ""}`.trim();
  }

  return defineTool({
    name: "run_checks",
    description:
      "Replay the evaluator's checks on a clean copy of the workspace, as QA will. All of them, or those in `ids`.",
    input: z.strictObject({ ids: z.array(z.string()).optional() }),
    async run({ ids }) {
      if (checks.size === 0) return "There are no checks yet. The evaluator writes them after your first handover.";
      const unknown = ids?.find((id) => !checks.has(id));
      if (unknown) throw new Refusal(`There is no check ${unknown}. There are: ${[...checks.keys()].join(", ")}.`);
      const chosen = [...checks.values()].filter(({ id }) => !ids?.length || ids.includes(id));
      const results = await explained(replayAhead(context, await checkpointWork(context), chosen));
      const problems = chosen.flatMap((stored, index) => {
        const result = results[index];
        return result && result.status !== "passed" ? problemText(stored, result) : [];
      });
      return `${results.length - problems.length} of ${results.length} passed.\n${bullets(problems)}`.trim();
    },
  });
}

function sweepTool(context: BuildContext): Tool {
  return defineTool({
    name: "sweep",
    description:
      "Run QA's automatic sweep on a clean copy. It tries every control, and reports crashes, dead controls, lost " +
      "input and overflow. It takes minutes: run it once, when the whole app is built.",
    input: z.strictObject({}),
    async run() {
      if (context.workspace.builder || context.history.ledger.rounds.length === 0)
        return "This is only a part of the app. QA will sweep the whole.";
      const checkpoint = await checkpointWork(context);
      // It is recorded, so QA does not sweep the same code again.
      await explained(sweepOnce(context, checkpoint));
      const { sweep = [] } = evidenceOn(context.history.ledger, checkpoint);
      const lines = sweep
        .toSorted((first, second) => first.severity.localeCompare(second.severity))
        .slice(0, MOST_SWEPT)
        .map(
          ({ severity, kind, target, detail }) =>
            `${severity}, ${kind}, ${oneLine(target, 100)}: ${oneLine(detail, severity === "error" ? 800 : 500)}`,
        );
      return paragraphs(`It found ${counted(sweep.length, "problem")}.`, bullets(lines));
    },
  });
}

function handOver(context: BuildContext, due: Due | undefined): Tool {
  const { ledger } = context.history;
  let failedStarts = 0;
  const input = z.strictObject({
    summary: z.string().trim().min(1).describe("What you built or changed, how to get at it, and what is not done"),
    added: z
      .array(ExtraStory)
      .optional()
      .describe("What users can now do that no story of the spec says, as stories to be tested"),
    assumptions: z.array(z.string()).default([]).describe("What you decided for the user"),
    disputes: z.array(Dispute).default([]),
  });
  const offered: z.ZodType<z.infer<typeof input>> = mayAdd(context) ? input : input.omit({ added: true });
  return defineTool({
    name: "hand_over",
    description: "Give the workspace to QA. It is accepted once a clean copy installs and starts.",
    input: offered,
    async run({ added = [], ...handover }) {
      if (!due) throw new Refusal("No handover is due now. Read your task again.");
      const unknown = handover.disputes.find(({ about }) => !Object.values(lookUp(ledger, about)).some(Boolean));
      if (unknown) throw new Refusal(`There is no check or finding ${unknown.about} to dispute.`);
      const checkpoint = await checkpointWork(context);
      const objection = await due.objection?.(checkpoint);
      if (objection) throw new Refusal(objection);
      // A builder's work must start once it is merged, and that is tried then.
      const { builder } = context.workspace;
      if (!builder) announce(context, "installing a clean copy");
      const failure = builder ? undefined : await whyUnfit(context, checkpoint);
      if (failure && ++failedStarts < MOST_FAILED_STARTS)
        throw new Refusal(context.say("failed-start", { log: failure }));
      const round = ledger.rounds.length;
      const first = added.slice(0, MOST_ADDITIONS[builder || ledger.rounds.at(-1)?.stage ? "part" : "wholeApp"]);
      const grown = ledger.spec && round > 0 ? withAdditions(ledger.spec, round, first) : ledger.spec;
      context.journal.append(
        { type: "handed-over", key: due.key, round, ...handover },
        ...(grown && grown !== ledger.spec ? [specGrown(context, grown)] : []),
      );
      if (builder) return handedIn("Accepted.");
      return handedIn(failure ? "It still fails, and this round is over." : "Accepted.");
    },
  });
}
