import type { Outcome } from "../domain/state/outcome.ts";
import { Paused } from "../domain/util/errors.ts";
import type { TestRequest } from "../lab/testing/request.ts";
import { withPathsFrom } from "../run/input/setting-paths.ts";
import type { SettingsInput } from "../run/input/settings.ts";
import type { Invocation } from "../run/store/store.ts";

export interface Flags {
  json?: boolean;
  config?: string;
  sandbox?: boolean;
  brief?: string;
  dir?: string;
  mode?: string;
  budget?: number;
  rounds?: number;
  builders?: number;
  model?: string;
  stallTimeout?: number;
  iterations?: number;
  assets?: string;
  stack?: string;
  appEnv?: string;
  allowService?: string[];
  login?: string;
  until?: string;
  detach?: boolean;
  onEnd?: string;
  reviewPlan?: boolean;
  criteria?: string;
  reset?: string;
  path?: string;
  allowWrites?: boolean;
  allowHost?: string[];
  allowOrigin?: string[];
  seconds?: number;
  baseline?: string;
  updateBaseline?: boolean;
  out?: string[];
  yes?: boolean;
}

export function invocation(): Invocation {
  return { env: process.env, cwd: process.cwd() };
}

/** The settings that the user gave as flags. */
export function settingsIn(flags: Flags): SettingsInput {
  const { mode, budget, rounds, iterations, model, stallTimeout, onEnd, reviewPlan, stack, appEnv, login, assets } =
    flags;
  // The parser reports `sandbox: true` when the flag is absent, which must not outrank a file.
  const sandbox = flags.sandbox === false ? false : undefined;
  const renamed = {
    allowOrigins: flags.allowOrigin,
    allowHosts: flags.allowHost,
    allowServices: flags.allowService,
    sweepSeconds: flags.seconds,
  };
  const paths = withPathsFrom(process.cwd(), { stack, appEnv, login, assets });
  const limits = { budget, rounds, builders: flags.builders };
  return { mode, ...limits, iterations, model, stallTimeout, onEnd, reviewPlan, sandbox, ...renamed, ...paths };
}

export function testRequest(location: string, flags: Flags): TestRequest {
  const { reset, path, allowWrites, config, out } = flags;
  return { ...invocation(), target: { location, reset, path, allowWrites }, settings: settingsIn(flags), config, out };
}

/** npm passes on a Ctrl-C that the terminal has already delivered, so a quick second one is no impatience. */
const PATIENCE_MS = 3000;

/** Aborts, with the reason, on Ctrl-C, SIGTERM, a closed terminal, or an error that nothing else caught. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  let firstAt: number | undefined;
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => {
      firstAt ??= Date.now();
      // Leaving at once is as safe as kill -9.
      if (Date.now() - firstAt > PATIENCE_MS) process.exit(EXIT_CODES.paused);
      stop.abort(new Paused(`It was stopped by ${name}.`));
    });
  }
  process.on("uncaughtException", (error) => stop.abort(error));
  return stop.signal;
}

export const EXIT_CODES: Record<Outcome | "running", number> = {
  passed: 0,
  built: 0,
  failed: 1,
  paused: 3,
  running: 3,
};

/** A pass whose report is missing must not look like success to a CI system that would publish it. */
export const exitCodeOf = (outcome: Outcome | "running", areReportsWritten: boolean): number =>
  EXIT_CODES[outcome] || (areReportsWritten ? 0 : EXIT_CODES.paused);
