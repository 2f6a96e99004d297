import { z } from "zod";
import type { Designer } from "../../domain/ports/crew.ts";
import { defineTool, handedIn, Refusal, type Tool } from "../../domain/ports/tool.ts";
import { type Critique, critiqueMarkdown, Direction, scoresLine } from "../../domain/qa/critique.ts";
import { Build } from "../../domain/qa/stopping.ts";
import { bullets, paragraphs } from "../../domain/views/documents.ts";
import { noticeUserChanges, recordSetAside, staysInPlace, whileWriting } from "../../workspace/user-changes.ts";
import { type BuildContext, currentRound } from "../context.ts";
import { laySkeletonOnce, recordBuild, runGenerator } from "../generator/run-generator.ts";
import { handEditsText } from "../generator/tasks.ts";
import { examplesTool } from "./examples.ts";

export function designer(context: BuildContext): Designer {
  const { journal } = context;
  return {
    chooseDirection: (key, critiques) =>
      journal.step(key, Direction.nullable(), () => chooseDirection(context, key, critiques)),
    design: (key) => journal.step(key, Build, () => makeIteration(context, key)),
  };
}

function designTools(context: BuildContext, isChoosing: boolean): Tool[] {
  const choose = defineTool({
    name: "choose_direction",
    description: "After a critique, record whether you will refine this design or pivot to a wholly different one.",
    input: Direction,
    async run(direction) {
      if (!isChoosing) throw new Refusal("This iteration's direction is already set.");
      context.journal.append({ type: "direction-chosen", round: currentRound(context).number, direction });
      return handedIn();
    },
  });
  return [choose, ...examplesTool(context)];
}

async function chooseDirection(
  context: BuildContext,
  key: string,
  critiques: readonly Critique[],
): Promise<Direction | null> {
  const { settings } = context.history;
  context.journal.append({ type: "round-started", round: critiques.length + 1 });
  const last = critiques.at(-1);
  if (!last) return null;
  await runGenerator(context, {
    key,
    system: "designer",
    task: context.say("designer-direction", {
      round: String(critiques.length + 1),
      iterations: String(settings.rounds),
      scores: bullets(critiques.map((critique) => `${critique.round}: ${scoresLine(critique)}`)),
      critique: critiqueMarkdown(last),
    }),
    moreTools: designTools(context, true),
    missing: () => (currentRound(context).direction ? [] : ["refine or pivot, through choose_direction"]),
    onlyTalks: true,
  });
  return currentRound(context).direction ?? null;
}

async function makeIteration(context: BuildContext, key: string): Promise<Build> {
  const {
    history,
    journal,
    workspace: { checkpoints },
  } = context;
  const { ledger, start } = history;
  const { number, direction } = currentRound(context);
  const cleanPage = await laySkeletonOnce(context);
  // What the user changed by hand is never wiped.
  await noticeUserChanges(context.workspace);
  const isPivot = direction?.choice === "pivot" && ledger.handEdits.length === 0;
  const clear = (): Promise<string> =>
    checkpoints.restore(cleanPage, { keep: staysInPlace(context.workspace), onSetAside: recordSetAside(journal) });
  if (isPivot) await journal.step(`${key}/pivot`, z.string(), () => whileWriting(context.workspace, clear));

  const prompt = number === 1 ? "designer-first" : isPivot ? "designer-pivot" : "designer-refine";
  const values = {
    round: String(number),
    brief: start.brief,
    reason: direction?.reason ?? "Answer the last critique.",
  };
  const restored =
    ledger.restored !== undefined &&
    !isPivot &&
    context.say("generator-restored", { restored: String(ledger.restored) });
  const task = paragraphs(context.say(prompt, values), restored, handEditsText(context));
  await runGenerator(context, { key, system: "designer", task, moreTools: designTools(context, false) });
  return recordBuild(context);
}
