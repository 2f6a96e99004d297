import { expect, test } from "vitest";
import { modelsInWords } from "./role-models.ts";
import { Settings } from "./settings.ts";

const [small, large] = [{ model: "small" }, { model: "large" }];

test.each([
  [{ evaluator: { effort: "high" } }, "base"],
  [{ planner: large, evaluator: small }, "base (planner: large, evaluator: small)"],
  [{ planner: small, generator: small, evaluator: small }, "small"],
  [{ planner: large, generator: large, evaluator: small }, "large (evaluator: small)"],
])("the models that are shown are those that the roles use: %j", (roles, words) => {
  expect(modelsInWords(Settings.parse({ model: "base", roles }))).toBe(words);
});
