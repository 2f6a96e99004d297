import { z } from "zod";
import type { Generator } from "../../domain/ports/crew.ts";
import { Build } from "../../domain/qa/stopping.ts";
import { paragraphs } from "../../domain/views/documents.ts";
import { whileWriting } from "../../workspace/user-changes.ts";
import { layFoundation, shareOut } from "../builders/builders.ts";
import { type BuildContext, currentRound } from "../context.ts";
import { contractTools, proposeContract } from "../contracts.ts";
import { adoptOwnTests } from "../own-tests.ts";
import { keepingEarlierChecks } from "./earlier-checks.ts";
import { initialize, publishFeatureList } from "./feature-list.ts";
import { generatorAccess, recordBuild, runGenerator, stateOfWork } from "./run-generator.ts";
import { handEditsText, taskForRound, userDataText } from "./tasks.ts";

export function generator(context: BuildContext): Generator {
  const { journal } = context;
  return {
    build: (key) => journal.step(key, Build, () => buildRound(context, key)),
    layFoundation: (key) => layFoundation(context, key),
    buildInParallel: (key) =>
      journal.step(key, Build, async () =>
        (await shareOut(context, key)) ? recordBuild(context) : buildRound(context, key),
      ),
    propose: (key, sprint, last) => proposeContract(context, key, sprint, last),
    initialize: (key) => initialize(context, key),
    buildAlone: (key, brief) =>
      journal.step(key, z.object({ worked: z.boolean() }), () => buildAlone(context, key, brief)),
  };
}

async function buildRound(context: BuildContext, key: string): Promise<Build> {
  const { ledger, settings, handoffs } = context.history;
  const { stage, number } = currentRound(context);
  const isFeature = stage?.kind === "feature";
  const conversation = isFeature && settings.parts.resets ? `${stage.key}/generator` : undefined;
  const isFirstOfStage = ledger.rounds[number - 2]?.stage?.key !== stage?.key;
  if (conversation && !handoffs.has(conversation)) {
    const markdown = await stateOfWork(context);
    context.exchange.publish(`${stage?.key}/handoff.md`, markdown);
    context.journal.append({ type: "handoff-written", conversation, role: "generator", by: "harness", markdown });
  }
  await adoptOwnTests(context);
  const task = paragraphs(
    taskForRound(context),
    isFeature && context.say("generator-feature", { listFile: publishFeatureList(context) }),
    conversation && isFirstOfStage && handoffs.get(conversation)?.markdown,
  );
  await keepingEarlierChecks(context.workspace, () =>
    runGenerator(context, { key, conversation, system: "generator", task, moreTools: contractTools(context) }),
  );
  return recordBuild(context);
}

async function buildAlone(context: BuildContext, key: string, brief: string): Promise<{ worked: boolean }> {
  const {
    history,
    journal,
    workspace: { checkpoints },
  } = context;
  const base = history.start.repository?.base;
  const hasFiles = async (): Promise<boolean> => {
    const now = await checkpoints.save();
    return base ? now !== base : (await checkpoints.filesIn(now)).length > 0;
  };
  journal.append({ type: "round-started", round: 1 });
  const conclusion = await whileWriting(context.workspace, async () =>
    context.agents.supervise({
      ...(await generatorAccess(context)),
      key,
      conversation: "generator",
      system: context.say("solo"),
      withStockPrompt: true,
      task: paragraphs(handEditsText(context), userDataText(context), brief),
      tools: [],
      limit: context.agents.limit,
      reminder: async () =>
        (await hasFiles()) ? undefined : context.say("reminder", { missing: "- the work: no file has been written" }),
    }),
  );
  journal.append(
    { type: "built", round: 1, checkpoint: await checkpoints.save() },
    { type: "round-reviewed", round: 1 },
  );
  return { worked: conclusion === "finished" };
}
