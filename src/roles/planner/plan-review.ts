import { existsSync } from "node:fs";
import { withInherited } from "../../domain/spec/inherited-spec.ts";
import { criteriaOf, isEarlier, numberSpec } from "../../domain/spec/spec.ts";
import { Paused } from "../../domain/util/errors.ts";
import { currentSpec, type RoleContext, recordSpec } from "../context.ts";
import { readPlan, writePlan } from "./plan-file.ts";

/** Pauses with the spec in a file. On the resume, the file is the spec. */
export function letUserReview(context: RoleContext): void {
  const spec = currentSpec(context);
  if (!existsSync(context.exchange.planFile)) {
    const { contracts: _, ...sections } = spec;
    const features = spec.features
      .filter((feature) => !isEarlier(feature))
      .map(({ criteria, ...feature }) => ({ ...feature, stories: criteria }));
    writePlan(context.exchange.planFile, { ...sections, features });
    throw new Paused(`The spec is ready for you to read and edit: ${context.exchange.planFile}`);
  }
  const { features, ...sections } = readPlan(context.exchange.planFile);
  const planned = new Map(criteriaOf(spec).map(({ text, source, quotes }) => [text, { source, quotes }]));
  const sourced = features.map((feature) => ({
    ...feature,
    stories: feature.stories.map((story) => ({
      ...story,
      ...(planned.get(story.text) ?? { source: "user" as const }),
    })),
  }));
  recordSpec(
    context,
    withInherited(
      numberSpec({ ...sections, features: sourced }),
      { ...spec, features: spec.features.filter(isEarlier) },
      [],
    ),
  );
}
