import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser } from "../browser/engine/chromium.ts";
import { readChecks } from "../checks/files.ts";
import { replayAll } from "../checks/replay.ts";
import type { CheckResult } from "../domain/checks/check.ts";
import type { AppSource } from "../domain/ports/app.ts";
import { caveatFor, type Target } from "../domain/settings/target.ts";
import { messageOf } from "../domain/util/errors.ts";
import { resultText } from "../domain/views/documents.ts";
import { adviceOnRefusal } from "../domain/views/refused-hosts.ts";
import { formatOf, requireReportFiles } from "../report/files.ts";
import { checksDigest, faultDigest, sweepDigest, type Visit } from "../report/summary/check-and-sweep.ts";
import type { Digest } from "../report/summary/digest.ts";
import { readAppSettings } from "../run/input/app-settings.ts";
import { loadSettings } from "../run/input/settings.ts";
import { type TargetOptions, withTarget } from "../run/targets/open-target.ts";
import { resolveTarget } from "../run/targets/target.ts";
import { remove } from "../workspace/files.ts";
import { EXIT_CODES, type Flags, invocation, settingsIn, stopSignal } from "./flags.ts";
import { writeReports } from "./output/report-files.ts";
import { colorsFor, plain, printJson } from "./output/terminal.ts";

async function probing(target: Target, flags: Flags): Promise<TargetOptions> {
  requireReportFiles(flags.out, [join(target.location, "index.html")]);
  const settings = loadSettings(invocation(), settingsIn(flags), flags.config);
  const app = await readAppSettings(settings, target);
  for (const warning of app.warnings) console.error(plain(warning));
  const onRefused: TargetOptions["onRefused"] = (refused) =>
    console.error(app.mask.text(`The sandbox refused ${refused.host}. ${adviceOnRefusal(refused)}`));
  return { ...invocation(), settings, app, signal: stopSignal(), onRefused };
}

const withoutSecrets = <Value>({ app }: TargetOptions, value: Value): Value =>
  JSON.parse(app.mask.json(JSON.stringify(value)));

const indented = (text: string): string => `    ${plain(text).replaceAll("\n", "\n    ")}`;

/** Works on the app, writes the reports of whatever came of it, and sets the exit code. */
async function probe<Found>(
  { target, here, flags }: { target: Target; here: TargetOptions; flags: Flags },
  work: (browser: Browser, source: AppSource) => Promise<Found>,
  digestOf: (visit: Visit, found: Found) => Digest,
): Promise<{ found: Found; reason: string }> {
  const startedAt = Date.now();
  const visit = (): Visit => ({ target, startedAt, activeMs: Date.now() - startedAt });
  const report = (digest: Digest): Promise<boolean> =>
    writeReports(flags, async (file) => (await import("../report/write.ts")).writeDigest(digest, file, here));
  const found = await withTarget(target, here, work).catch(async (error: unknown) => {
    await report(faultDigest(visit(), messageOf(error)));
    throw error;
  });
  const masked = withoutSecrets(here, found);
  const digest = digestOf(visit(), masked);
  const areWritten = await report(digest);
  process.exitCode = EXIT_CODES[digest.outcome] || (areWritten ? 0 : EXIT_CODES.paused);
  return { found: masked, reason: digest.reason };
}

export async function check(location: string, paths: string[], flags: Flags): Promise<void> {
  // The steps are the user's own, so whatever they write is meant.
  const target = resolveTarget(invocation(), { location, reset: flags.reset, allowWrites: true });
  const { checks, setups } = await readChecks(paths);
  const here = await probing(target, flags);
  const stream = flags.json ? process.stderr : process.stdout;
  const { green, red, dim } = colorsFor(stream);
  const onResult = (index: number, result: CheckResult): void => {
    const { file = "", check } = checks[index] ?? {};
    const line = `${result.status === "passed" ? green("✓") : red("✗")} ${plain(here.app.mask.text(check?.title ?? ""))} ${dim(plain(file))}`;
    stream.write(
      result.status === "passed" ? `${line}\n` : `${line}\n${indented(resultText(withoutSecrets(here, result)))}\n`,
    );
  };
  const wantsPictures = flags.out?.some((file) => formatOf(file) === "html");
  const picturesDir = wantsPictures ? await mkdtemp(join(tmpdir(), "whetstone-pictures-")) : undefined;
  const replay = { checks: checks.map(({ check }) => check), setups, picturesDir, signal: here.signal, onResult };
  const { found, reason } = await probe(
    { target, here, flags },
    async (browser, source) =>
      (await replayAll({ browser, source, experiments: () => ["control"], ...replay })).flatMap((result, index) =>
        checks[index] ? { ...checks[index], result } : [],
      ),
    (visit, replays) => checksDigest(visit, replays, picturesDir),
  ).finally(() => picturesDir && remove(picturesDir));

  if (!flags.json) return console.log(`\n${reason}`);
  printJson({
    checks: found.map(({ file, check, result: { status, problem } }) => ({
      title: check.title,
      file,
      status,
      problem,
    })),
    note: caveatFor(target),
  });
}

export async function sweep(location: string, flags: Flags): Promise<void> {
  const target = resolveTarget(invocation(), { location, reset: flags.reset, allowWrites: flags.allowWrites });
  const here = await probing(target, flags);
  const { sweep } = await import("../sweep/sweep.ts");
  const maxSeconds = here.settings.sweepSeconds || undefined;
  const { found, reason } = await probe(
    { target, here, flags },
    (browser, source) => sweep({ browser, source, signal: here.signal, maxSeconds }),
    sweepDigest,
  );

  if (flags.json) return printJson({ ...found, note: caveatFor(target) });
  const { red, yellow, dim } = colorsFor(process.stdout);
  for (const { severity, kind, target, detail } of found.findings) {
    console.log(
      `${severity === "error" ? red("error  ") : yellow("warning")} ${kind}  ${plain(target)}\n${dim(indented(detail))}`,
    );
  }
  for (const doubt of found.unverified) console.log(`unverified  ${plain(doubt)}`);
  for (const left of found.leftAlone) console.log(`left alone  ${plain(left)}`);
  console.log(`\n${reason}`);
}
