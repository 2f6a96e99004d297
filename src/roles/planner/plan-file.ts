import { readFileSync, writeFileSync } from "node:fs";
import { stringify } from "yaml";
import { EditedSpec, Promised } from "../../domain/spec/spec.ts";
import { parseYaml } from "../../domain/util/yaml.ts";

const HEADER = `# Edit this spec as you like, then run \`whetstone resume\`. Each story becomes a criterion.
# kind: checked (the default), content (simply there on load) or judged (look and feel).
# keepsData: true makes its check restart the app.
# keepSmall: true, beside name, keeps the run from adding to this spec.
# promises: the outcomes that its check must read, of ${Promised.options.join(", ")}.
`;

export function readPlan(file: string): EditedSpec {
  return parseYaml(readFileSync(file, "utf8"), EditedSpec, file);
}

/** Leaves out of each story what is so by default. */
export function writePlan(file: string, { features, ...sections }: EditedSpec): void {
  const plain = features.map(({ stories, ...feature }) => ({
    ...feature,
    stories: stories.map(({ text, kind, keepsData, promises }) => ({
      text,
      ...(kind !== "checked" && { kind }),
      ...(keepsData && { keepsData }),
      ...(promises && { promises }),
    })),
  }));
  writeFileSync(file, HEADER + stringify({ ...sections, features: plain }));
}
