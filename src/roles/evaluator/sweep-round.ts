import { evidenceOn } from "../../domain/state/ledger.ts";
import { sweepAfter } from "../../sweep/sweep.ts";
import { announce, type QaContext } from "../context.ts";

export async function sweepOnce(context: QaContext, checkpoint: string): Promise<void> {
  const { ledger, settings } = context.history;
  if (evidenceOn(ledger, checkpoint).sweep || settings.sweepSeconds === 0) return;
  announce(context, "sweeping for crashes and dead controls");
  const source = await context.testBed.copies.sourceOf(checkpoint);
  const { result, memory } = await sweepAfter(ledger.sweepMemory, {
    browser: context.testBed.browser(),
    source,
    signal: context.testBed.signal,
    maxSeconds: settings.sweepSeconds,
  });
  const { findings, leftAlone } = result;
  context.journal.append({ type: "swept", checkpoint, findings, memory, ...(leftAlone.length > 0 && { leftAlone }) });
}
