import { expect, test } from "vitest";
import { createWorld, temporaryFolder } from "../../../../test/support/world.ts";
import { replayAll } from "../../../checks/replay.ts";
import { Settings } from "../../../domain/settings/settings.ts";
import { readAppSettings } from "../../../run/input/app-settings.ts";
import { withTarget } from "../../../run/targets/open-target.ts";
import { PLANTED_FOLDER } from "../../../sandbox/mounts.ts";
import { plantedFolders, readAnswers, twinsIn } from "./planted.ts";

const twins = plantedFolders(PLANTED_FOLDER).flatMap((folder) =>
  twinsIn(folder).map((twin) => [twin.name, twin, folder]),
);

test.each(twins)("a replayed check bears out each answer of %s", async (_name, twin, folder) => {
  const { env, cwd } = await createWorld();
  const settings = Settings.parse({});
  const location = temporaryFolder();
  await twin.layOut(location);
  const checks = readAnswers(folder).criteria.map(({ text, steps }) => ({ title: text, steps }));
  const probing = { env, cwd, settings, app: await readAppSettings(settings), signal: new AbortController().signal };

  const results = await withTarget({ location }, probing, (browser, source) =>
    replayAll({ browser, source, checks, setups: {}, patienceMs: 3000 }),
  );

  const seen = results.map(({ status, problem }, index) => ({
    criterion: checks[index].title,
    // A check with no action has nothing to make true.
    passes: status === "passed" || (status === "vacuous" && checks[index].steps.every((step) => step.expect)),
    cause: status === "failed" ? problem.cause : undefined,
  }));
  expect(seen, JSON.stringify(results)).toEqual(
    twin.answers.map(({ criterion, passes }) => ({ criterion, passes, cause: passes ? undefined : "expectation" })),
  );
});
