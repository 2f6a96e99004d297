import { sweepDigest } from "../../report/summary/check-and-sweep.ts";
import { type SweepResult, sweep } from "../../sweep/sweep.ts";
import { type Probed, type ProbeRequest, type ProbeResult, probe } from "./probe.ts";
import { targetOf } from "./request.ts";

/** What `whetstone sweep --json` prints. */
export interface SweepReport extends ProbeResult, SweepResult {}

export async function sweepApp(request: ProbeRequest): Promise<Probed<SweepReport>> {
  const { found, result, areReportsWritten } = await probe(
    request,
    await targetOf(request),
    (browser, source, { settings, signal }) =>
      sweep({ browser, source, signal, maxSeconds: settings.sweepSeconds || undefined }),
    sweepDigest,
  );
  return { result: { ...result, ...found }, areReportsWritten };
}
