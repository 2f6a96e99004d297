import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { stringify } from "yaml";
import { withInherited } from "../../domain/spec/inherited-spec.ts";
import { criteriaOf, EditedSpec, isEarlier, numberSpec, Promised } from "../../domain/spec/spec.ts";
import { Paused } from "../../domain/util/errors.ts";
import { parseYaml } from "../../domain/util/yaml.ts";
import { currentSpec, type RoleContext, recordSpec } from "../context.ts";

const HEADER = `# Edit this spec as you like, then run \`whetstone resume\`. Each story becomes a criterion.
# kind: checked (the default), content (simply there on load) or judged (look and feel).
# keepsData: true makes its check restart the app.
# keepSmall: true, beside name, keeps the run from adding to this spec.
# promises: the outcomes that its check must read, of ${Promised.options.join(", ")}.
`;

/** Pauses with the spec in a file. On the resume, the file is the spec. */
export function letUserReview(context: RoleContext): void {
  const spec = currentSpec(context);
  if (!existsSync(context.exchange.planFile)) {
    const { contracts: _, ...sections } = spec;
    const features = spec.features
      .filter((feature) => !isEarlier(feature))
      .map(({ criteria, ...feature }) => ({
        ...feature,
        stories: criteria.map(({ text, kind, keepsData, promises }) => ({
          text,
          ...(kind !== "checked" && { kind }),
          ...(keepsData && { keepsData }),
          ...(promises && { promises }),
        })),
      }));
    writeFileSync(context.exchange.planFile, HEADER + stringify({ ...sections, features }));
    throw new Paused(`The spec is ready for you to read and edit: ${context.exchange.planFile}`);
  }
  const { features, ...sections } = parseYaml(
    readFileSync(context.exchange.planFile, "utf8"),
    EditedSpec,
    context.exchange.planFile,
  );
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
