import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readChecks } from "../../checks/files.ts";
import { replayAll } from "../../checks/replay.ts";
import type { CheckResult } from "../../domain/checks/check.ts";
import type { CheckReport } from "../../domain/ports/test-results.ts";
import { formatOf } from "../../report/files.ts";
import { checksDigest, type Replayed } from "../../report/summary/check-and-sweep.ts";
import { remove } from "../../workspace/files.ts";
import { type Probed, type ProbeRequest, probe, withoutSecrets } from "./probe.ts";
import { targetOf } from "./request.ts";

/** Replays the checks in files and folders. `onReplayed` hears of each as it ends. */
export async function checkApp(
  request: ProbeRequest,
  paths: string[],
  onReplayed?: (replayed: Replayed) => void,
): Promise<Probed<CheckReport>> {
  // The steps are the user's own, so whatever they write is meant.
  const target = await targetOf({ ...request, target: { ...request.target, allowWrites: true } });
  const { checks, setups } = await readChecks(paths);
  const replayed = (result: CheckResult, index: number): Replayed[] =>
    checks[index] ? [{ ...checks[index], result }] : [];
  const wantsPictures = request.out?.some((file) => formatOf(file) === "html");
  const picturesDir = wantsPictures ? await mkdtemp(join(tmpdir(), "whetstone-pictures-")) : undefined;
  const replay = { checks: checks.map(({ check }) => check), setups, picturesDir, signal: request.signal };
  const { found, result, areReportsWritten } = await probe(
    request,
    target,
    async (browser, source, options) => {
      const onResult = (index: number, result: CheckResult): void => {
        for (const each of withoutSecrets(options, replayed(result, index))) onReplayed?.(each);
      };
      const results = await replayAll({ browser, source, experiments: () => ["control"], onResult, ...replay });
      return results.flatMap(replayed);
    },
    (visit, replays) => checksDigest(visit, replays, picturesDir),
  ).finally(() => picturesDir && remove(picturesDir));
  const listed = found.map(({ file, check: { title }, result: { status, problem } }) => ({
    title,
    file,
    status,
    problem,
  }));
  return { result: { ...result, checks: listed }, areReportsWritten };
}
