import { z } from "zod";
import { type BrowserCall, browserTools } from "../../checks/tool/browser-tool.ts";
import { isAction, type Step } from "../../domain/checks/steps.ts";
import type { App } from "../../domain/ports/app.ts";
import type { Tool } from "../../domain/ports/tool.ts";
import { bullets, paragraphs } from "../../domain/views/documents.ts";
import { savePicture } from "../../journal/pictures.ts";
import { currentRound, type QaContext, withMasking } from "../context.ts";
import { sharedDocuments } from "../exchange.ts";
import { sourceTool } from "./source.ts";
import type { EvaluatorContext } from "./tools/context.ts";
import { earlyReplays } from "./tools/early-replays.ts";

/** The build that a round's evaluators test. */
export interface Subject {
  checkpoint: string;
  briefing?(): Promise<string>;
}

export interface EvaluatorTask {
  task(): string;
  tools(evaluation: EvaluatorContext): Tool[];
  /** What is still to be handed in, a line each. */
  missing(): string[];
  /** What others have learned since it last heard. It goes with the next tool's reply. */
  news?(): string;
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
  { checkpoint, briefing }: Subject,
  assignment: EvaluatorTask,
): Promise<void> {
  await context.journal.step(key, z.null(), async () => {
    const { ledger, sessions, settings } = context.history;
    // One that was interrupted goes on even with nothing missing, as it may have had findings still to file.
    if (!(assignment.isDue?.() ?? assignment.missing().length > 0) && !sessions.has(key)) return null;
    const code = await context.testBed.copies.codeOf(checkpoint);
    const source = await context.testBed.copies.sourceOf(checkpoint);
    const tried = new Set<string>();
    let app: App | undefined;
    const browser = browserTools({
      browser: context.testBed.browser(),
      app: async () => (app ??= await source.launch()),
      setups: () => ledger.setups,
      onPicture(bytes, extension) {
        evaluation.picture = savePicture(context.testBed.picturesDir, bytes, extension);
      },
      onCall: notingIn(tried),
    });
    const evaluation: EvaluatorContext = {
      context,
      ledger,
      round: currentRound(context),
      checkpoint,
      tried,
      drafts: new Map(),
      replays: earlyReplays(context, checkpoint, source.capacity),
      browsed: browser.recorded,
      missing: assignment.missing,
    };
    const documents = (): string[] => sharedDocuments(context.exchange.dir);
    const tools = [browser.tool, sourceTool(code, documents), ...assignment.tools(evaluation)];
    const home = context.agents.homeOf(`evaluator.${key}`);
    try {
      await context.agents.supervise({
        role: "evaluator",
        key,
        conversation: key,
        system: context.say(assignment.system ?? "evaluator"),
        briefing: await briefing?.(),
        task: assignment.task(),
        // The owner's assets may be pictures.
        builtInTools: settings.assets ? ["read"] : [],
        tools: withMasking(
          context,
          tools.map((tool) => withNews(tool, assignment)),
        ),
        cwd: code,
        access: { home, readable: [code, ...documents()] },
        limit: context.agents.limit,
        async reminder() {
          const missing = assignment.missing();
          return missing.length > 0 ? context.say("reminder", { missing: bullets(missing) }) : undefined;
        },
        handoff: async () => `All that was handed in is kept. Still to do:\n${bullets(assignment.missing())}`,
      });
    } finally {
      await evaluation.replays.idle();
      await browser.close();
      await app?.stop();
    }
    assignment.onEnd?.();
    return null;
  });
}

const WIDEST_PHONE = 500;

/** Notes what the evaluator has really done in the browser, so that an opinion can be made to wait for it. */
function notingIn(tried: Set<string>): (call: BrowserCall, passed: Step[], isError: boolean) => void {
  let screen = "desktop";
  return ({ show, fresh }, passed, isError) => {
    if (fresh) screen = "desktop";
    for (const step of passed.filter(isAction)) {
      tried.add(step.do);
      if (step.do === "resize") screen = step.width <= WIDEST_PHONE ? "phone" : "desktop";
    }
    if (show?.includes("screenshot") && !isError) tried.add(`${screen} screenshot`);
  };
}

function withNews(tool: Tool, { news }: EvaluatorTask): Tool {
  return {
    ...tool,
    async run(input) {
      const reply = await tool.run(input);
      if (typeof reply === "string") return paragraphs(reply, news?.());
      return reply.endsTurn ? reply : { ...reply, text: paragraphs(reply.text, news?.()) };
    },
  };
}
