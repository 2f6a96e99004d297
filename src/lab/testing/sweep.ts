import { resolve } from "node:path";
import type { BaselineOptions, ComparedSweep, SweepReport } from "../../domain/ports/test-results.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { sweepDigest } from "../../report/summary/check-and-sweep.ts";
import { compare, updated } from "../../sweep/baseline.ts";
import { sweep } from "../../sweep/sweep.ts";
import { readBaseline, writeBaseline } from "./baseline-file.ts";
import { type Probed, type ProbeRequest, probe, withoutSecrets } from "./probe.ts";
import { targetOf } from "./request.ts";

export async function sweepApp(
  request: ProbeRequest,
  { baseline, updateBaseline = false }: BaselineOptions,
): Promise<Probed<SweepReport>> {
  if (baseline === undefined ? updateBaseline : typeof baseline !== "string" || baseline === "")
    throw new UsageError("Name the baseline's file, as in --baseline sweep-baseline.json.");
  const file = baseline && resolve(request.cwd, baseline);
  const before = file ? readBaseline(file, { mayBeMissing: updateBaseline }) : [];
  const { found, result, areReportsWritten } = await probe(
    request,
    await targetOf(request, file ? [file] : []),
    async (browser, source, options): Promise<ComparedSweep> => {
      const { settings, signal } = options;
      const swept = await sweep({ browser, source, signal, maxSeconds: settings.sweepSeconds || undefined });
      if (!file) return swept;
      // The file is meant to be committed.
      const masked = withoutSecrets(options, swept);
      const accepted = updateBaseline ? updated(before, masked) : before;
      if (updateBaseline) await writeBaseline(file, accepted);
      return compare(masked, accepted);
    },
    sweepDigest,
  );
  return { result: { ...result, ...found }, areReportsWritten };
}
