import { z } from "zod";
import type { Designer } from "../../domain/ports/crew.ts";
import { defineTool, Refusal, type Tool } from "../../domain/ports/tool.ts";
import { type Critique, critiqueMarkdown, Direction, scoresLine } from "../../domain/qa/critique.ts";
import { Build } from "../../domain/qa/stopping.ts";
import { bullets, paragraphs } from "../../domain/views/documents.ts";
import { currentRound, type Workshop } from "../context.ts";
import { laySkeletonOnce, recordBuild, workShift } from "../generator/run-generator.ts";
import { handEditsText } from "../generator/tasks.ts";
import { examplesTool } from "./examples.ts";

export function designer(shop: Workshop): Designer {
  const { journal } = shop;
  return {
    chooseDirection: (key, critiques) =>
      journal.step(key, Direction.nullable(), () => chooseDirection(shop, key, critiques)),
    design: (key) => journal.step(key, Build, () => makeIteration(shop, key)),
  };
}

function designTools(shop: Workshop, isChoosing: boolean): Tool[] {
  const choose = defineTool({
    name: "choose_direction",
    description: "After a critique, record whether you will refine this design or pivot to a wholly different one.",
    input: Direction,
    async run(direction) {
      if (!isChoosing) throw new Refusal("This iteration's direction is already set.");
      shop.journal.append({ type: "direction-chosen", round: currentRound(shop).number, direction });
      return "Recorded. End your turn; your next task is to carry it out.";
    },
  });
  return [choose, ...examplesTool(shop)];
}

async function chooseDirection(shop: Workshop, key: string, critiques: readonly Critique[]): Promise<Direction | null> {
  const { settings } = shop.journal.history;
  shop.journal.append({ type: "round-started", round: critiques.length + 1 });
  const last = critiques.at(-1);
  if (!last) return null;
  await workShift(shop, {
    key,
    system: "designer",
    task: shop.say("designer-direction", {
      round: String(critiques.length + 1),
      iterations: String(settings.rounds),
      scores: bullets(critiques.map((critique) => `${critique.round}: ${scoresLine(critique)}`)),
      critique: critiqueMarkdown(last),
    }),
    moreTools: designTools(shop, true),
    missing: () => (currentRound(shop).direction ? [] : ["refine or pivot, through choose_direction"]),
    onlyTalks: true,
  });
  return currentRound(shop).direction ?? null;
}

async function makeIteration(shop: Workshop, key: string): Promise<Build> {
  const { journal, checkpoints } = shop;
  const { ledger, start } = journal.history;
  const { number, direction } = currentRound(shop);
  const cleanPage = await laySkeletonOnce(shop);
  // What the user changed by hand is never wiped.
  const isPivot = direction?.choice === "pivot" && ledger.handEdits.length === 0;
  if (isPivot) await journal.step(`${key}/pivot`, z.string(), () => checkpoints.restore(cleanPage));

  const prompt = number === 1 ? "designer-first" : isPivot ? "designer-pivot" : "designer-refine";
  const values = {
    round: String(number),
    brief: start.brief,
    reason: direction?.reason ?? "Answer the last critique.",
  };
  const restored =
    ledger.restored !== undefined && !isPivot && shop.say("generator-restored", { restored: String(ledger.restored) });
  const task = paragraphs(shop.say(prompt, values), restored, handEditsText(shop));
  await workShift(shop, { key, system: "designer", task, moreTools: designTools(shop, false) });
  return recordBuild(shop);
}
