import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CLOUD_AT, moveToCloud, SECRETS } from "../../../test/support/clouds.ts";
import { bash, building, counterFiles, handOver, happyScenes, write } from "../../../test/support/counter.ts";
import { createWorld, filesHolding, toolResults, writeFiles } from "../../../test/support/world.ts";
import { withScriptedModel } from "../../demo/demo.ts";
import { openUpstream } from "../upstream.ts";

const IN_FILE = "dummy-file-secret-that-must-not-leak";

test.each([
  ["bedrock", "eu.anthropic.claude-opus-5-6", 1.1],
  ["vertex", "claude-opus-5-6", 1],
])("a run on %s stops at its cap, resumes, outlasts a throttle and leaks no credential", async (cloud, id, premium) => {
  const world = await createWorld();
  await moveToCloud(world, cloud, 3);
  // The sandbox shows a folder on PATH, so this file would be in plain view.
  const tools = join(world.root, "tools/bin");
  writeFiles(tools, { "cloud.txt": IN_FILE, "neighbour.txt": "in plain view" });
  Object.assign(world.env, {
    PATH: `${world.env.PATH}:${tools}`,
    GOOGLE_APPLICATION_CREDENTIALS: join(tools, "cloud.txt"),
  });
  world.script = [building(1, bash(`env; cat ${tools}/*`), write(counterFiles()), handOver()), ...happyScenes];

  const capped = await world.build({ budget: 0.0001 });
  expect(capped.summary).toMatchObject({ outcome: "paused", reason: expect.stringContaining("cap") });
  expect(world.requests).toHaveLength(1);
  const { summary, history } = await world.resume({ budget: 20 });
  expect(summary, summary.reason).toMatchObject({ outcome: "passed" });
  expect(world.events("waiting")).toMatchObject([{ reason: expect.stringMatching(/^429: Too many tokens/) }]);

  expect(new Set(world.requests.map(({ body }) => body.model))).toEqual(new Set([id]));
  const listed = history.spend.rows.reduce((usd, { usage }) => usd + (usage.input * 4 + usage.output * 20) / 1e6, 0);
  expect(history.spend.usd).toBeCloseTo(listed * premium, 8);

  const seen = world.requests.flatMap(toolResults).join();
  expect(seen).toMatch(/ANTHROPIC_BASE_URL=.*in plain view/s);
  for (const secret of [...Object.values(SECRETS), IN_FILE]) {
    expect(seen).not.toContain(secret);
    expect([world.store, world.dir].flatMap((folder) => filesHolding(folder, secret))).toEqual([]);
  }
});

test("a file of cloud credentials in the app's own folder is refused before anything is sent", async () => {
  const world = await createWorld();
  await moveToCloud(world, "vertex");
  writeFiles(world.dir, { "index.html": "Hi", "key.json": IN_FILE });
  const git = "git init -q && git add -A && git -c user.name=A -c user.email=a@example.com commit -qm First";
  await execa("sh", ["-c", git], { cwd: world.dir, env: world.env, extendEnv: false });
  world.env.GOOGLE_APPLICATION_CREDENTIALS = join(world.dir, "key.json");
  await expect(world.build()).rejects.toThrow(/key\.json holds your cloud credentials/);
  expect(world.requests).toEqual([]);
});

test("a demo stays on its script whatever cloud the user has chosen", async () => {
  const cloudOf = async (env) => openUpstream(env).cloud;
  expect(await withScriptedModel([], { ...CLOUD_AT.bedrock(0), ...SECRETS }, cloudOf)).toBeUndefined();
});
