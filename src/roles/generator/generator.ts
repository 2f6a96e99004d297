import { z } from "zod";
import { converse } from "../../agent/supervisor.ts";
import type { Generator } from "../../domain/ports/crew.ts";
import { Build } from "../../domain/qa/stopping.ts";
import { paragraphs } from "../../domain/views/documents.ts";
import { currentRound, limitFor, type Workshop } from "../context.ts";
import { contractTools, proposeContract } from "../contracts.ts";
import { initialize, publishFeatureList } from "../planner/stages.ts";
import { generatorSeat, recordBuild, stateOfWork, workShift } from "./run-generator.ts";
import { handEditsText, taskForRound } from "./tasks.ts";

export function generator(shop: Workshop): Generator {
  const { journal } = shop;
  return {
    build: (key) => journal.step(key, Build, () => buildRound(shop, key)),
    propose: (key, sprint, last) => proposeContract(shop, key, sprint, last),
    initialize: (key) => initialize(shop, key),
    buildAlone: (key, brief) =>
      journal.step(key, z.object({ worked: z.boolean() }), () => buildAlone(shop, key, brief)),
  };
}

async function buildRound(shop: Workshop, key: string): Promise<Build> {
  const { ledger, settings, handoffs } = shop.journal.history;
  const { stage, number } = currentRound(shop);
  const isFeature = stage?.kind === "feature";
  const conversation = isFeature && settings.parts.resets ? `${stage.key}/generator` : undefined;
  const isFirstOfStage = ledger.rounds[number - 2]?.stage?.key !== stage?.key;
  if (conversation && !handoffs.has(conversation)) {
    const markdown = await stateOfWork(shop);
    shop.publish(`${stage?.key}/handoff.md`, markdown);
    shop.journal.append({ type: "handoff-written", conversation, role: "generator", by: "harness", markdown });
  }
  const task = paragraphs(
    taskForRound(shop),
    isFeature && shop.say("generator-feature", { listFile: publishFeatureList(shop) }),
    conversation && isFirstOfStage && handoffs.get(conversation)?.markdown,
  );
  await workShift(shop, { key, conversation, system: "generator", task, moreTools: contractTools(shop) });
  return recordBuild(shop);
}

async function buildAlone(shop: Workshop, key: string, brief: string): Promise<{ worked: boolean }> {
  const { journal, checkpoints } = shop;
  const base = journal.history.start.repository?.base;
  const hasFiles = async (): Promise<boolean> => {
    const now = await checkpoints.save();
    return base ? now !== base : (await checkpoints.filesIn(now)).length > 0;
  };
  journal.append({ type: "round-started", round: 1 });
  const conclusion = await converse(shop, {
    ...(await generatorSeat(shop)),
    key,
    conversation: "generator",
    system: shop.say("solo"),
    preset: true,
    task: paragraphs(handEditsText(shop), brief),
    tools: [],
    limit: limitFor(shop),
    reminder: async () =>
      (await hasFiles()) ? undefined : shop.say("reminder", { missing: "- the work: no file has been written" }),
  });
  journal.append(
    { type: "built", round: 1, checkpoint: await checkpoints.save() },
    { type: "round-reviewed", round: 1 },
  );
  return { worked: conclusion === "finished" };
}
