// Writes schemas/, the JSON Schema of each kind of file that users write, from the compiled zod schemas.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { Check } from "../dist/domain/checks/check.js";
import { Action, Expectation, Steps } from "../dist/domain/checks/steps.js";
import { Manifest } from "../dist/domain/settings/manifest.js";
import { Settings } from "../dist/domain/settings/settings.js";
import { Answers } from "../dist/lab/calibration/datasets/planted.js";
import { StudyFile } from "../dist/lab/study/schema.js";

const FILES = {
  settings: ["Whetstone settings", Settings],
  manifest: ["A Whetstone app's manifest", Manifest],
  check: ["A Whetstone check, or a list of them", z.union([Check, z.array(Check)])],
  setups: ["The set-ups that Whetstone checks share", z.record(z.string(), Steps)],
  study: ["A Whetstone study", StudyFile],
  answers: ["The answers of a Whetstone calibration app", Answers],
};

/** `Steps` takes any list and then parses each step by its kind, for the sake of its errors. An editor needs the kinds. */
const ANY_STEP = z.union([...Action.options, ...Expectation.options]);

function jsonSchemaOf(schema) {
  let hasSteps = false;
  const json = z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    override({ zodSchema, jsonSchema }) {
      // A JSON Schema pattern has no flags, so this one would refuse `method: PUT`.
      if (zodSchema.def.checks?.some((check) => check._zod.def.pattern?.ignoreCase)) delete jsonSchema.pattern;
      if (zodSchema !== Steps.in) return;
      hasSteps = true;
      jsonSchema.items = { $ref: "#/definitions/step" };
    },
  });
  if (!hasSteps) return json;
  const { $schema, definitions, ...step } = jsonSchemaOf(ANY_STEP);
  return { ...json, definitions: { ...json.definitions, ...definitions, step } };
}

const folder = join(import.meta.dirname, "../schemas");
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
for (const [name, [title, schema]] of Object.entries(FILES)) {
  const { $schema, ...rest } = jsonSchemaOf(schema);
  writeFileSync(join(folder, `${name}.json`), `${JSON.stringify({ $schema, title, ...rest }, null, 2)}\n`);
}
