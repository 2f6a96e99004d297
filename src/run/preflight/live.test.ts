import { expect, test } from "vitest";
import { moveToCloud } from "../../../test/support/clouds.ts";
import { cutAfter, opening } from "../../../test/support/wire-events.ts";
import { createWorld, KEY, reject } from "../../../test/support/world.ts";
import { Settings } from "../../domain/settings/settings.ts";
import { modelsIn, tryModel } from "./live.ts";

const tryIn = ({ env }) => tryModel("claude-opus-5-6", Settings.parse({}), env);
const error = (status, message) => (_, response) => reject(response, status, message, { "request-id": "req_1" });

test.each(["anthropic", "bedrock", "vertex"])("one tiny request tries a model on %s", async (provider) => {
  const world = await createWorld(() => ({ stopReason: "max_tokens" }));
  if (provider !== "anthropic") await moveToCloud(world, provider);
  await tryIn(world);
  expect(world.requests).toMatchObject([{ body: { max_tokens: 16 } }]);
});

test.each([
  ["a wrong key", error(401, `Bad key ${KEY}`), /401: Bad key \[key\] \(request-id req_1\).*ANTHROPIC_API_KEY/],
  ["zero retention", error(400, "You must have data retention enabled"), /--model claude-opus-5-5/],
  ["an overload", error(529, "Overloaded"), /529: Overloaded/],
  ["a reply that breaks off", cutAfter(...opening()), /gave no answer/],
  ["a sign-in page", (_, response) => void response.end("<h1>Sign in"), /not a message: <h1>Sign in/],
])("%s is reported after one request", async (_, script, problem) => {
  const world = await createWorld(script);
  await expect(tryIn(world)).rejects.toThrow(problem);
  expect(world.requests).toHaveLength(1);
});

test("each role's model and fallback is tried once", () => {
  const roles = { evaluator: { model: "b", fallbackModel: "c" } };
  expect(modelsIn(Settings.parse({ model: "a", fallbackModel: "b", roles }))).toEqual(["a", "b", "c"]);
});
