import { sdkExecutable } from "../agent/claude/executable.ts";
import { messageOf } from "../domain/util/errors.ts";
import { openUpstream } from "../gateway/upstream.ts";
import { modeNamed } from "../modes/registry.ts";
import { loadPrompts } from "../roles/prompts.ts";
import { loadSettings } from "../run/input/settings.ts";
import { requireGit } from "../run/preflight/git.ts";
import { modelsIn, tryModel } from "../run/preflight/live.ts";
import { requireBrowser, requireSandbox, requireToolchain } from "../run/preflight/machine.ts";
import { type Flags, invocation, settingsIn } from "./flags.ts";
import { colorsFor, plain, printJson } from "./output/terminal.ts";

/** Tries what a build would try before it starts. Only with `--live` does it send anything to the model. */
export async function doctor(flags: Flags & { live?: boolean }): Promise<void> {
  const here = invocation();
  const settings = loadSettings(here, settingsIn(flags), flags.config);
  const needs: Record<string, () => Promise<unknown>> = {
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
    ...(flags.live
      ? Object.fromEntries(
          modelsIn(settings).map((model) => [`model ${model}`, () => tryModel(model, settings, here.env)]),
        )
      : { "model key (set, not tried)": async () => openUpstream(here.env).close() }),
  };
  const checks = await Promise.all(
    Object.entries(needs).map(([name, need]) =>
      need().then(
        () => ({ name, ok: true, problem: undefined }),
        (error: unknown) => ({ name, ok: false, problem: messageOf(error) }),
      ),
    ),
  );
  const ok = checks.every((check) => check.ok);
  const { green, red } = colorsFor(process.stdout);
  const lines = checks.map(({ name, problem }) =>
    problem ? `${red("✗")} ${name}\n  ${plain(problem).replaceAll("\n", "\n  ")}` : `${green("✓")} ${name}`,
  );
  if (flags.json) printJson({ ok, checks });
  else console.log(lines.join("\n"));
  process.exitCode = ok ? 0 : 2;
}
