import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findPostgres } from "../../app/database/postgres.ts";
import { loadSharp } from "../../browser/capture/sharp.ts";
import { type Browser, findChromium, findHeadlessChromium, launchBrowser } from "../../browser/engine/chromium.ts";
import { signedIn } from "../../checks/login.ts";
import type { Settings } from "../../domain/settings/settings.ts";
import type { Target } from "../../domain/settings/target.ts";
import { messageOf, UsageError } from "../../domain/util/errors.ts";
import { oneLine } from "../../domain/util/text.ts";
import { credentialFiles } from "../../gateway/cloud/provider.ts";
import { finish, openSandbox, type Sandbox } from "../../sandbox/sandbox.ts";
import { remove } from "../../workspace/files.ts";
import { type AppSettings, readAppSettings } from "../input/app-settings.ts";
import { type Invocation, storeFolder } from "../store/store.ts";
import { requireGit } from "./git.ts";
import { installCommand } from "./install-command.ts";

/** What the built-in stacks need, and a command that succeeds where it is present. */
const TOOLCHAIN = [
  { stacks: /./, name: "bash", test: "bash -c :", fix: installCommand("bash", "bash") },
  { stacks: /./, name: "npm", test: "command -v node && command -v npm", fix: installCommand("nodejs npm", "node") },
  {
    stacks: /^react-fastapi/,
    name: "Python 3.11 or later with venv",
    test: "python3 -c 'import sys, venv, ensurepip; assert sys.version_info >= (3, 11)'",
    fix: installCommand("python3 python3-venv", "python"),
  },
];

export async function requireSandbox(invocation: Invocation, settings: Settings, app?: AppSettings): Promise<Sandbox> {
  return openSandbox({
    enabled: settings.sandbox,
    userEnvironment: invocation.env,
    secret: [storeFolder(invocation), invocation.cwd, ...(invocation.hidden ?? []), ...credentialFiles(invocation.env)],
    allowHosts: [...settings.allowHosts, ...(app?.serviceHosts ?? [])],
    bounds: settings.bounds,
    chromium: await findChromium(settings.browser),
  });
}

export async function requireBrowser(settings: Settings, { login, mask }: Partial<AppSettings> = {}): Promise<Browser> {
  const executablePath = await findHeadlessChromium(settings.browser);
  const fix = `Install it (${installCommand("chromium", "--cask chromium")}), or name one in the setting "browser".`;
  if (!executablePath)
    throw new UsageError(`No Chromium or Chrome was found${settings.browser ? ` at ${settings.browser}` : ""}. ${fix}`);
  // It is native code, so a broken install of it must show before any spend.
  await loadSharp();
  try {
    const browser = await launchBrowser({ executablePath, allowOrigins: settings.allowOrigins, mask });
    return login ? signedIn(browser, login) : browser;
  } catch (error) {
    throw new UsageError(`The browser ${executablePath} does not start: ${oneLine(messageOf(error), 300)}\n${fix}`);
  }
}

/** Looks from inside the sandbox, where the generator will. */
export async function requireToolchain(sandbox: Sandbox, stack: string, { env }: Invocation): Promise<void> {
  if (stack.endsWith("-postgres")) findPostgres(env.PATH);
  const home = await mkdtemp(join(tmpdir(), "whetstone-toolchain-"));
  try {
    const start = await sandbox.confine({ home });
    await requireAll(
      TOOLCHAIN.filter(({ stacks }) => stacks.test(stack)).map(async ({ name, test, fix }) => {
        const { code } = await finish(start(["/bin/sh", "-c", test], { cwd: home }), 60);
        if (code !== 0) throw new UsageError(`Apps are built with ${name}, which is missing. Install it: ${fix}`);
      }),
    );
  } finally {
    await remove(home);
  }
}

/** Waits for all, so that the user hears of everything that is missing at once. */
export async function requireAll(needs: (Promise<unknown> | undefined)[]): Promise<void> {
  const failures = (await Promise.allSettled(needs)).flatMap((each) =>
    each.status === "rejected" ? [each.reason] : [],
  );
  if (failures.length > 0) throw new UsageError([...new Set(failures.map(messageOf))].join("\n"));
}

export interface Machine {
  git: string;
  sandbox: Sandbox;
  browser?: Browser;
  app: AppSettings;
}

/** Proves that this machine can do the work, before anything is created or spent. */
export async function openMachine(
  invocation: Invocation,
  settings: Settings,
  needs: { browser: boolean; toolchain: boolean },
  target?: Target,
): Promise<Machine> {
  const app = await readAppSettings(settings, target);
  const git = requireGit(invocation);
  const sandbox = requireSandbox(invocation, settings, app);
  const browser = needs.browser ? requireBrowser(settings, app) : undefined;
  try {
    await requireAll([
      git,
      sandbox,
      browser,
      needs.toolchain ? sandbox.then((opened) => requireToolchain(opened, settings.stack, invocation)) : undefined,
    ]);
  } catch (error) {
    await (await browser?.catch(() => undefined))?.close();
    throw error;
  }
  return { git: await git, sandbox: await sandbox, browser: await browser, app };
}
