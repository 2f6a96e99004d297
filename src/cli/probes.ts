import { readChecks } from "../browser/check-files.ts";
import { replayAll } from "../browser/replay.ts";
import type { CheckResult } from "../domain/check.ts";
import { caveatFor } from "../domain/target.ts";
import { counted } from "../domain/text.ts";
import { resultText } from "../roles/markdown.ts";
import { readAppSettings } from "../run/app-settings.ts";
import { type Probing, withTarget } from "../run/probe.ts";
import { loadSettings } from "../run/settings.ts";
import { resolveTarget } from "../run/target.ts";
import { type Flags, invocation, settingsIn, stopSignal } from "./flags.ts";
import { colorsFor, plain, printJson } from "./terminal.ts";

async function probing(flags: Flags): Promise<Probing> {
  const settings = loadSettings(invocation(), settingsIn(flags), flags.config);
  return { ...invocation(), settings, app: await readAppSettings(settings), signal: stopSignal() };
}

const withoutSecrets = <Value>({ app }: Probing, value: Value): Value =>
  JSON.parse(app.mask.json(JSON.stringify(value)));

const indented = (text: string): string => `    ${plain(text).replaceAll("\n", "\n    ")}`;

export async function check(location: string, paths: string[], flags: Flags): Promise<void> {
  // The steps are the user's own, so whatever they write is meant.
  const target = resolveTarget(invocation(), { location, reset: flags.reset, allowWrites: true });
  const { checks, setups } = await readChecks(paths);
  const here = await probing(flags);
  const stream = flags.json ? process.stderr : process.stdout;
  const { green, red, dim } = colorsFor(stream);
  const show = (index: number, result: CheckResult): void => {
    const { file = "", check } = checks[index] ?? {};
    const line = `${result.status === "passed" ? green("✓") : red("✗")} ${plain(check?.title ?? "")} ${dim(plain(file))}`;
    stream.write(
      result.status === "passed" ? `${line}\n` : `${line}\n${indented(resultText(withoutSecrets(here, result)))}\n`,
    );
  };
  const results = await withTarget(target, here, (browser, source) =>
    replayAll({
      browser,
      source,
      checks: checks.map(({ check }) => check),
      setups,
      signal: here.signal,
      onResult: show,
    }),
  );

  const passed = results.filter(({ status }) => status === "passed").length;
  const note = caveatFor(target);
  if (flags.json)
    printJson({
      checks: checks.map(({ file, check }, index) => ({
        title: check.title,
        file,
        ...withoutSecrets(here, results[index] ?? {}),
      })),
      note,
    });
  else console.log([`\n${passed} of ${counted(results.length, "check")} passed.`, note].filter(Boolean).join(" "));
  process.exitCode = passed === results.length ? 0 : 1;
}

export async function sweep(location: string, flags: Flags): Promise<void> {
  const { sweep } = await import("../sweep/sweep.ts");
  const target = resolveTarget(invocation(), { location, reset: flags.reset, allowWrites: flags.allowWrites });
  const here = await probing(flags);
  const maxSeconds = here.settings.sweepSeconds || undefined;
  const found = await withTarget(target, here, (browser, source) =>
    sweep({ browser, source, signal: here.signal, maxSeconds }),
  );

  const result = withoutSecrets(here, found);
  const errors = result.findings.filter(({ severity }) => severity === "error").length;
  const note = caveatFor(target);
  process.exitCode = errors > 0 ? 1 : 0;
  if (flags.json) return printJson({ ...result, note });
  const { red, yellow, dim } = colorsFor(process.stdout);
  for (const { severity, kind, target, detail } of result.findings) {
    console.log(
      `${severity === "error" ? red("error  ") : yellow("warning")} ${kind}  ${plain(target)}\n${dim(indented(detail))}`,
    );
  }
  for (const doubt of result.unverified) console.log(`unverified  ${plain(doubt)}`);
  const tried = `${counted(result.controls, "control")} on ${counted(result.pages, "page")}`;
  console.log(
    [`\n${counted(errors, "error")} and ${counted(result.findings.length - errors, "warning")} from ${tried}.`, note]
      .filter(Boolean)
      .join(" "),
  );
}
