import type { Browser } from "../../browser/engine/chromium.ts";
import type { AppSource } from "../../domain/ports/app.ts";
import type { ProbeResult } from "../../domain/ports/test-results.ts";
import { caveatFor, type Target } from "../../domain/settings/target.ts";
import { messageOf } from "../../domain/util/errors.ts";
import { adviceOnRefusal } from "../../domain/views/refused-hosts.ts";
import { writeReports } from "../../report/files.ts";
import { faultDigest, type Visit } from "../../report/summary/check-and-sweep.ts";
import type { Digest } from "../../report/summary/digest.ts";
import { readAppSettings } from "../../run/input/app-settings.ts";
import { loadSettings } from "../../run/input/settings.ts";
import { type TargetOptions, withTarget } from "../../run/targets/open-target.ts";
import type { TestRequest } from "./request.ts";

export interface ProbeRequest extends TestRequest {
  signal: AbortSignal;
  /** Gets what the user should hear, though it is no part of the result. */
  onWarning(text: string): void;
}

export interface Probed<Result> {
  result: Result;
  areReportsWritten: boolean;
}

export const withoutSecrets = <Value>({ app }: TargetOptions, value: Value): Value =>
  JSON.parse(app.mask.json(JSON.stringify(value)));

/** Works on the app with no model, and writes the reports of whatever came of it. */
export async function probe<Found>(
  request: ProbeRequest,
  target: Target,
  work: (browser: Browser, source: AppSource, options: TargetOptions) => Promise<Found>,
  digestOf: (visit: Visit, found: Found) => Digest,
): Promise<Probed<ProbeResult> & { found: Found }> {
  const options = await optionsFor(request, target);
  const startedAt = Date.now();
  const visit = (): Visit => ({ target, startedAt, activeMs: Date.now() - startedAt });
  const report = (digest: Digest): Promise<boolean> =>
    writeReports(request, async (file) => (await import("../../report/write.ts")).writeDigest(digest, file, options));
  const found = await withTarget(target, options, (browser, source) => work(browser, source, options)).then(
    (unmasked) => withoutSecrets(options, unmasked),
    async (error: unknown) => {
      await report(faultDigest(visit(), messageOf(error)));
      throw error;
    },
  );
  const digest = digestOf(visit(), found);
  const outcome = digest.outcome === "passed" ? "passed" : "failed";
  const result = { outcome, reason: digest.reason, note: caveatFor(target) } as const;
  return { found, result, areReportsWritten: await report(digest) };
}

export async function optionsFor(request: ProbeRequest, target: Target): Promise<TargetOptions> {
  const { env, cwd, signal, onWarning } = request;
  const settings = loadSettings(request, request.settings, request.config);
  const app = await readAppSettings(settings, target);
  for (const warning of app.warnings) onWarning(warning);
  const onRefused: TargetOptions["onRefused"] = (refused) =>
    onWarning(app.mask.text(`The sandbox refused ${refused.host}. ${adviceOnRefusal(refused)}`));
  return { env, cwd, settings, app, signal, onRefused, onGuess: onWarning };
}
