import { copyFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Critic } from "../../domain/ports/crew.ts";
import { defineTool, handedIn, Refusal, type Tool } from "../../domain/ports/tool.ts";
import { Critique, critiqueMarkdown, endingOfDesign, Opinion } from "../../domain/qa/critique.ts";
import { roundInWorkspace } from "../../domain/state/ledger.ts";
import { bullets } from "../../domain/views/documents.ts";
import { savePicture } from "../../journal/pictures.ts";
import { captureFrontPage } from "../../sweep/front-page.ts";
import { putBack } from "../../workspace/user-changes.ts";
import { announce, type BuildContext, currentRound } from "../context.ts";
import { runEvaluator } from "../evaluator/run-evaluator.ts";
import type { EvaluatorContext } from "../evaluator/tools/context.ts";
import { comparePair } from "./comparison.ts";
import { examplesTool } from "./examples.ts";

const EXPLORATION = ["desktop screenshot", "phone screenshot", "scroll", "hover", "click"];

export function critic(context: BuildContext): Critic {
  const { history, journal } = context;
  const { ledger, settings } = history;
  return {
    critique: (key) => journal.step(key, Critique, () => critiqueIteration(context, key)),

    finalists: (critiques) => critiques.filter(({ round, opinion }) => opinion && round >= ledger.firstRoundWithEdits),

    compare: (key, first, second) => comparePair(context, key, first, second),

    async crown(best) {
      if (!settings.parts.evaluator && !currentRound(context).startFailure) {
        return { outcome: "built", reason: "The page opens. The evaluator is switched off, so nothing was scored." };
      }
      if (!best) return { outcome: "failed", reason: "No iteration was scored." };
      await putBack(context.workspace, ledger.rounds[best.round - 1], { unlessEdited: true });
      const ending = endingOfDesign(best, settings.thresholds.design, "is the best");
      if (ledger.handEdits.length === 0 || roundInWorkspace(ledger)?.number === best.round) return ending;
      return {
        ...ending,
        reason: `${ending.reason} The workspace keeps your edits; \`whetstone restore ${best.round}\` brings it in.`,
      };
    },
  };
}

async function critiqueIteration(context: BuildContext, key: string): Promise<Critique> {
  const { history, journal } = context;
  const { number: round, checkpoint = "", startFailure } = currentRound(context);
  const measured = await journal.step(`${key}/measure`, Critique, async () =>
    startFailure
      ? { round, pictures: [], measurements: [`It does not start: ${startFailure}`] }
      : measure(context, round, checkpoint),
  );
  if (!startFailure && history.settings.parts.evaluator) {
    await runEvaluator(
      context,
      `${key}/explore`,
      { checkpoint },
      {
        system: "critic",
        task: () =>
          context.say("critic-task", {
            round: String(round),
            brief: history.start.brief,
            measurements: bullets(measured.measurements),
          }),
        tools: (evaluation) => critiqueTools(evaluation, measured),
        missing: () => (currentRound(context).critique ? [] : ["your critique and scores, through critique"]),
      },
    );
  }
  if (!currentRound(context).critique) journal.append({ type: "critiqued", critique: measured });
  const { critique = measured } = currentRound(context);
  const folder = dirname(context.exchange.publish(`round-${round}/critique.md`, critiqueMarkdown(critique)));
  for (const { file, caption } of critique.pictures)
    copyFileSync(join(context.testBed.picturesDir, file), join(folder, `${caption.replaceAll(" ", "-")}.jpg`));
  journal.append({ type: "round-reviewed", round });
  return critique;
}

async function measure(context: BuildContext, round: number, checkpoint: string): Promise<Critique> {
  announce(context, "photographing and measuring the page");
  const app = await (await context.testBed.copies.sourceOf(checkpoint)).launch();
  const { pictures, measurements } = await captureFrontPage(context.testBed.browser(), app).finally(() => app.stop());
  context.testBed.signal.throwIfAborted();
  return {
    round,
    measurements,
    pictures: pictures.map(({ jpeg, caption }) => ({
      file: savePicture(context.testBed.picturesDir, jpeg, "jpg"),
      caption,
    })),
  };
}

function critiqueTools({ context, tried }: EvaluatorContext, measured: Critique): Tool[] {
  const examples = examplesTool(context, () => tried.add("design_examples"));
  const critique = defineTool({
    name: "critique",
    description: "Hand in your critique and the four scores, once you have explored the page.",
    input: Opinion,
    async run(opinion) {
      const undone = [...EXPLORATION, ...examples.map(({ name }) => name)].filter((each) => !tried.has(each));
      if (undone.length > 0)
        throw new Refusal(`Explore before you score. Still to do, in calls that succeed: ${undone.join(", ")}.`);
      context.journal.append({ type: "critiqued", critique: { ...measured, opinion } });
      return handedIn();
    },
  });
  return [...examples, critique];
}
