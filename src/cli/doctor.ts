import { sdkExecutable } from "../agent/claude/executable.ts";
import { trialRun } from "../demo/trial-run.ts";
import { messageOf } from "../domain/util/errors.ts";
import { openUpstream } from "../gateway/upstream.ts";
import { modeNamed } from "../modes/registry.ts";
import { loadPrompts } from "../roles/prompts.ts";
import { loadSettings } from "../run/input/settings.ts";
import { requireGit } from "../run/preflight/git.ts";
import { modelsIn, tryModel } from "../run/preflight/live.ts";
import { requireBrowser, requireSandbox, requireToolchain } from "../run/preflight/machine.ts";
import { type Flags, invocation, settingsIn, stopSignal } from "./flags.ts";
import { colorsFor, plain, printJson } from "./output/terminal.ts";

interface Check {
  name: string;
  problem?: string;
}

/** Tries what a build needs, and then the start of one with a scripted model. Only with `--live` does it send anything to the model. */
export async function doctor(flags: Flags & { live?: boolean }): Promise<void> {
  const here = invocation();
  const settings = loadSettings(here, settingsIn(flags), flags.config);
  const machine = {
    "settings and prompts": async () => [modeNamed(settings.mode, "build"), loadPrompts(settings.prompts)],
    git: () => requireGit(here),
    [settings.sandbox ? "sandbox" : "sandbox (switched off)"]: () => requireSandbox(here, settings),
    browser: async () => (await requireBrowser(settings)).close(),
    toolchain: async () =>
      requireToolchain(
        await requireSandbox(here, settings).catch(() => requireSandbox(here, { ...settings, sandbox: false })),
        settings.stack,
        here,
      ),
    "Agent SDK": async () => sdkExecutable(),
  };
  const model = flags.live
    ? Object.fromEntries(
        modelsIn(settings).map((model) => [`model ${model}`, () => tryModel(model, settings, here.env)]),
      )
    : { "model key (set, not tried)": async () => openUpstream(here.env).close() };
  const [ofMachine, ofModel] = await Promise.all([tryEach(machine), tryEach(model)]);
  const checks = [...ofMachine, ...ofModel];
  if (!flags.json) print(checks);
  if (ofMachine.every(isOk)) {
    if (!flags.json)
      console.log("Starting a build with a scripted model, which costs nothing and takes about a minute.");
    const steps = await trialRun(here, settings, stopSignal());
    if (!flags.json) print(steps);
    checks.push(...steps);
  }
  if (flags.json) printJson({ ok: checks.every(isOk), checks: checks.map((check) => ({ ...check, ok: isOk(check) })) });
  process.exitCode = checks.every(isOk) ? 0 : 2;
}

const isOk = ({ problem }: Check): boolean => problem === undefined;

function tryEach(needs: Record<string, () => Promise<unknown>>): Promise<Check[]> {
  return Promise.all(
    Object.entries(needs).map(([name, need]) =>
      need().then(
        () => ({ name }),
        (error: unknown) => ({ name, problem: messageOf(error) }),
      ),
    ),
  );
}

function print(checks: Check[]): void {
  const { green, red } = colorsFor(process.stdout);
  for (const { name, problem } of checks) {
    const lines = problem === undefined ? undefined : plain(problem).replaceAll("\n", "\n  ");
    console.log(lines === undefined ? `${green("✓")} ${name}` : `${red("✗")} ${name}\n  ${lines}`);
  }
}
