import { z } from "zod";
import { Stage } from "../../domain/spec/stage.ts";
import { verdictInWorkspace } from "../../domain/state/status.ts";
import { criterionLine, paragraphs, section } from "../../domain/views/documents.ts";
import type { BuildContext, RoleContext } from "../context.ts";
import { planned, stagesTool } from "../planner/stages.ts";
import { runGenerator } from "./run-generator.ts";
import { builderValues } from "./tasks.ts";

export function initialize(context: BuildContext, key: string): Promise<Stage[]> {
  const { ledger, settings } = context.history;
  return context.journal.step(key, z.array(Stage), async () => {
    await runGenerator(context, {
      key,
      conversation: settings.parts.resets ? key : undefined,
      system: "generator",
      task: context.say("generator-initialize", builderValues(context)),
      moreTools: [stagesTool(context, "feature")],
      missing: () => (ledger.stages.length > 0 ? [] : ["the feature list, through list_features"]),
    });
    return planned(context, "initializer");
  });
}

/** The list as coders see it. Only a replayed check ticks a box. */
export function publishFeatureList(context: RoleContext): string {
  const { history } = context;
  const { criteria } = verdictInWorkspace(history);
  const boxes = ({ due }: Stage): string[] =>
    criteria
      .filter(({ criterion }) => due.includes(criterion.id))
      .map(({ criterion, standing }) => `- [${standing === "passed" ? "x" : " "}] ${criterionLine(criterion)}`);
  const sections = history.ledger.stages.map((stage) => section(stage.title, boxes(stage).join("\n")));
  return context.exchange.publish("features.md", paragraphs("# Features", ...sections));
}
