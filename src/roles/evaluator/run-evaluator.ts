import { z } from "zod";
import { browserTools } from "../../checks/tool/browser-tool.ts";
import { isAction, Steps } from "../../domain/checks/steps.ts";
import type { Tool } from "../../domain/ports/tool.ts";
import { bullets } from "../../domain/views/documents.ts";
import { savePicture } from "../../journal/pictures.ts";
import { currentRound, type QaContext, withMasking } from "../context.ts";
import { sharedDocuments } from "../exchange.ts";
import type { EvaluatorContext } from "./tools/context.ts";

export interface EvaluatorTask {
  task(): string;
  tools(evaluation: EvaluatorContext): Tool[];
  /** What is still to be handed in, a line each. */
  missing(): string[];
  /** Whether there is cause to begin. By default there is if something is missing. */
  isDue?(): boolean;
  onEnd?(): void;
  /** The prompt of the role's standing instructions, if not the evaluator's usual one. */
  system?: string;
}

/** One fresh evaluator conversation on a checkpoint, as a durable step. It can read the code and run nothing. */
export async function runEvaluator(
  context: QaContext,
  key: string,
  checkpoint: string,
  assignment: EvaluatorTask,
): Promise<void> {
  await context.journal.step(key, z.null(), async () => {
    const { ledger, sessions } = context.history;
    // One that was interrupted goes on even with nothing missing, as it may have had findings still to file.
    if (!(assignment.isDue?.() ?? assignment.missing().length > 0) && !sessions.has(key)) return null;
    const evaluation: EvaluatorContext = {
      context,
      ledger,
      round: currentRound(context),
      checkpoint,
      tried: new Set(),
    };
    const code = await context.testBed.copies.codeOf(checkpoint);
    const app = await (await context.testBed.copies.sourceOf(checkpoint)).launch();
    const browser = browserTools({
      browser: context.testBed.browser(),
      app: async () => app,
      setups: () => ledger.setups,
      onPicture(bytes, extension) {
        evaluation.picture = savePicture(context.testBed.picturesDir, bytes, extension);
      },
    });
    try {
      await context.agents.supervise({
        role: "evaluator",
        key,
        conversation: key,
        system: context.say(assignment.system ?? "evaluator"),
        task: assignment.task(),
        // A search lists files too, and every tool is paid for in every request.
        builtInTools: ["read", "search"],
        tools: withMasking(context, [
          ...browser.tools.map((tool) => noting(tool, evaluation)),
          ...assignment.tools(evaluation),
        ]),
        cwd: code,
        access: {
          home: context.agents.homeOf(`evaluator.${key}`),
          readable: [code, ...sharedDocuments(context.exchange.dir)],
        },
        limit: context.agents.limit,
        async reminder() {
          const missing = assignment.missing();
          return missing.length > 0 ? context.say("reminder", { missing: bullets(missing) }) : undefined;
        },
        handoff: async () => `All that was handed in is kept. Still to do:\n${bullets(assignment.missing())}`,
      });
    } finally {
      await browser.close();
      await app.stop();
    }
    assignment.onEnd?.();
    return null;
  });
}

const BrowserCall = z.object({ steps: Steps.default([]), show: z.string().optional(), fresh: z.boolean().optional() });
const WIDEST_PHONE = 500;

/** Notes what the evaluator has really done in the browser, so that an opinion can be made to wait for it. */
function noting(browser: Tool, { tried }: EvaluatorContext): Tool {
  let screen = "desktop";
  return {
    ...browser,
    async run(input) {
      const reply = await browser.run(input);
      const { steps, show, fresh } = BrowserCall.parse(input);
      if (fresh) screen = "desktop";
      if (typeof reply !== "string" && reply.isError) return reply;
      for (const step of steps.filter(isAction)) {
        tried.add(step.do);
        if (step.do === "resize") screen = step.width <= WIDEST_PHONE ? "phone" : "desktop";
      }
      if (show?.includes("screenshot")) tried.add(`${screen} screenshot`);
      return reply;
    },
  };
}
