import type { ProbeResult } from "../domain/ports/test-results.ts";
import { someOf } from "../domain/util/text.ts";
import { resultText } from "../domain/views/documents.ts";
import type { Probed, ProbeRequest } from "../lab/testing/probe.ts";
import { exitCodeOf, type Flags, stopSignal, testRequest } from "./flags.ts";
import { colorsFor, plain, printJson, say } from "./output/terminal.ts";

const probeRequest = (location: string, flags: Flags): ProbeRequest => ({
  ...testRequest(location, flags),
  signal: stopSignal(),
  onWarning: say,
});

const indented = (text: string): string => `    ${plain(text).replaceAll("\n", "\n    ")}`;

function conclude({ result, areReportsWritten }: Probed<ProbeResult>, flags: Flags): void {
  process.exitCode = exitCodeOf(result.outcome, areReportsWritten);
  if (flags.json) printJson(result);
  else console.log(`\n${result.reason}`);
}

export async function check(location: string, paths: string[], flags: Flags): Promise<void> {
  const { checkApp } = await import("../lab/testing/check.ts");
  const stream = flags.json ? process.stderr : process.stdout;
  const { green, red, dim } = colorsFor(stream);
  const probed = await checkApp(probeRequest(location, flags), paths, ({ file, check, result }) => {
    const line = `${result.status === "passed" ? green("✓") : red("✗")} ${plain(check.title)} ${dim(plain(file))}`;
    stream.write(result.status === "passed" ? `${line}\n` : `${line}\n${indented(resultText(result))}\n`);
  });
  conclude(probed, flags);
}

export async function sweep(location: string, flags: Flags): Promise<void> {
  const { sweepApp } = await import("../lab/testing/sweep.ts");
  const probed = await sweepApp(probeRequest(location, flags), flags);
  if (flags.json) return conclude(probed, flags);

  const { findings, unverified, leftAlone } = probed.result;
  const { red, yellow, dim } = colorsFor(process.stdout);
  for (const { severity, kind, target, detail, alsoAt } of findings) {
    console.log(
      `${severity === "error" ? red("error  ") : yellow("warning")} ${kind}  ${plain(target)}\n${dim(indented(detail))}`,
    );
    const others = alsoAt?.filter((place) => place.includes(": ")) ?? [];
    if (others.length > 0) console.log(dim(indented(`Also at ${someOf(others, 3)}.`)));
  }
  for (const doubt of unverified) console.log(`unverified  ${plain(doubt)}`);
  for (const left of leftAlone) console.log(`left alone  ${plain(left)}`);
  conclude(probed, flags);
}
