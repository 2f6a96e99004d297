import { join } from "node:path";
import { execa } from "execa";
import { demoNamed } from "../../dist/demo/demo.js";
import { serveModel } from "../../dist/demo/model-server.js";
import { nextTurn } from "../../dist/demo/scenes.js";
import { allowedEnvironment } from "../../dist/sandbox/environment.js";
import { kilobytes } from "./measure.mjs";

const BIN = join(import.meta.dirname, "../../dist/cli/main.js");

/** Builds the demo's app with the scripted model, and weighs the largest request that opened an evaluator's conversation. */
export async function firstRequest({ folder }) {
  const demo = demoNamed("continuous");
  const scenes = demo.scenes();
  const firsts = new Map();
  const model = await serveModel((request) => {
    const { "x-whetstone-role": role, "x-claude-code-session-id": id } = request.headers;
    if (role === "evaluator" && !firsts.has(id)) firsts.set(id, request.bytes);
    return nextTurn(scenes, request);
  });
  const env = {
    ...allowedEnvironment(process.env),
    HOME: join(folder, "home"),
    WHETSTONE_HOME: join(folder, "store"),
    ANTHROPIC_API_KEY: "scripted-model",
    ANTHROPIC_BASE_URL: model.url,
  };
  const args = [BIN, "build", demo.brief, "--dir", join(folder, "app")];
  await execa(process.execPath, args, { cwd: folder, env, extendEnv: false }).finally(model.close);
  const bytes = Math.max(...firsts.values());
  return [
    {
      work: `Evaluator's first request (largest of ${firsts.size})`,
      measured: kilobytes(bytes),
      baseline: "none",
      target: "at most 30 KB",
      holds: firsts.size > 0 && bytes <= 30_000,
    },
  ];
}
