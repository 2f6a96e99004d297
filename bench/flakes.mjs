// Replays the checks of every working planted app many times, each with its control. All apps run at once, as load.
//   node bench/flakes.mjs [--replays 20]
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { replayAll } from "../dist/checks/replay.js";
import { Settings } from "../dist/domain/settings/settings.js";
import { plantedFolders, readAnswers, twinsIn } from "../dist/lab/calibration/datasets/planted.js";
import { readAppSettings } from "../dist/run/input/app-settings.js";
import { withTarget } from "../dist/run/targets/open-target.js";
import { PLANTED_FOLDER } from "../dist/sandbox/mounts.js";

const replays = Number(parseArgs({ options: { replays: { type: "string", default: "20" } } }).values.replays);
const settings = Settings.parse({});

async function replayOften(folder) {
  const twin = twinsIn(folder).find(({ answers }) => answers.every(({ passes }) => passes));
  const own = readAnswers(folder).criteria.map(({ text, steps }) => ({ title: text, steps }));
  const checks = Array(replays).fill(own).flat();
  const root = realpathSync(mkdtempSync(join(tmpdir(), "whetstone-bench-")));
  const location = mkdtempSync(join(root, "app-"));
  const env = { PATH: process.env.PATH, HOME: mkdtempSync(join(root, "home-")) };
  const options = {
    env,
    cwd: root,
    settings,
    app: await readAppSettings(settings),
    signal: new AbortController().signal,
  };
  try {
    await twin.layOut(location);
    const results = await withTarget({ location }, options, (browser, source) =>
      replayAll({ browser, source, checks, setups: {}, experiments: () => ["control"] }),
    );
    const wrong = results.flatMap(({ status, problem }, index) =>
      status === "passed" ? [] : `${checks[index].title} ${status}: ${problem?.message}`,
    );
    console.log(
      `${twin.name}: ${checks.length - wrong.length} of ${checks.length}, at load ${loadavg()[0].toFixed(0)}`,
    );
    for (const line of new Set(wrong)) console.log(`  ${line}`);
    if (wrong.length > 0) process.exitCode = 1;
  } finally {
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  }
}

await Promise.all(plantedFolders(PLANTED_FOLDER).map(replayOften));
