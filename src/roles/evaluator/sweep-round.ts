import { evidenceOn } from "../../domain/state/ledger.ts";
import { sweep } from "../../sweep/sweep.ts";
import { announce, type QaContext } from "../context.ts";

export async function sweepOnce(context: QaContext, checkpoint: string): Promise<void> {
  const { ledger, settings } = context.history;
  if (evidenceOn(ledger, checkpoint).sweep || settings.sweepSeconds === 0) return;
  announce(context, "sweeping for crashes and dead controls");
  const source = await context.testBed.copies.sourceOf(checkpoint);
  const { findings, leftAlone } = await sweep({
    browser: context.testBed.browser(),
    source,
    signal: context.testBed.signal,
    maxSeconds: settings.sweepSeconds,
  });
  context.journal.append({ type: "swept", checkpoint, findings, ...(leftAlone.length > 0 && { leftAlone }) });
}
