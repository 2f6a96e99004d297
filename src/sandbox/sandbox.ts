import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import which from "which";
import { type Bounds, type BoundsSettings, boundsOn } from "../domain/settings/bounds.ts";
import type { HostSeeker } from "../domain/settings/hosts.ts";
import { messageOf, UsageError } from "../domain/util/errors.ts";
import { type Access, type Jail, mustShedRoot, NOBODY } from "./access.ts";
import { withinBounds } from "./bounds/bounded.ts";
import { machineMb } from "./bounds/monitor.ts";
import { findBrowsers, offerBrowsers } from "./browser.ts";
import { bubblewrap, SHORT_HOME } from "./bubblewrap.ts";
import { allowedEnvironment, type Environment, packageSources } from "./environment.ts";
import { type View, viewOfMachine } from "./mounts.ts";
import type { Network } from "./network/network.ts";
import { networksForPlatform } from "./network/open.ts";
import { Outside } from "./network/outside.ts";
import { HostRule } from "./network/rule.ts";
import { MACHINE_NETWORK } from "./network/shared-network.ts";
import { type Confined, keepLog, withLifeline } from "./process.ts";
import { seatbelt } from "./seatbelt.ts";

export type Starter = (argv: string[], options: { cwd: string; env?: Environment }) => Confined;

export interface Sandbox {
  readonly isConfining: boolean;
  /** Where a confined process also finds its home, on a platform that can show a folder twice. */
  readonly shortHome?: string;
  /** Returns a way to start processes that see only these folders and die with the harness. */
  confine(access: Access): Promise<Starter>;
  /** A network for processes to share, from which only the allowed hosts can be reached. The caller closes it. */
  openNetwork(seeker: HostSeeker): Promise<Network>;
  readonly outside: Outside;
}

export interface SandboxOptions {
  /** Without it a process still gets the allow-listed environment and still dies with the harness. */
  enabled: boolean;
  userEnvironment: NodeJS.ProcessEnv;
  /** Folders to keep hidden even where they lie inside a system folder. */
  secret: string[];
  /** The path of the machine's Chromium, if it has one. */
  chromium?: string;
  /** Hosts besides the package registries that it may reach, each as `HOST[:PORT]`. */
  allowHosts?: readonly string[];
  bounds?: BoundsSettings;
}

const NO_SANDBOX_HINT = "If this machine is already a disposable container, pass --no-sandbox.";

/** Proves that a confined process can start here, or throws a `UsageError` that names the fix. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  const { enabled, userEnvironment, secret, chromium, allowHosts = [] } = options;
  const base = allowedEnvironment(userEnvironment);
  const browsers = findBrowsers(chromium, userEnvironment);
  const bounds = boundsOn(machineMb(), options.bounds);
  const hidden = [...secret, userEnvironment.HOME ?? "/root"];
  const jail = enabled
    ? jailForPlatform(base, () => viewOfMachine(base, hidden, browsers), hidden, bounds)
    : unconfined;
  const start = withinBounds(bounds, enabled && process.platform === "linux");
  const { mirrors, proxies } = packageSources(userEnvironment);
  const outside = new Outside(new HostRule(allowHosts, mirrors), proxies);
  const sandbox: Sandbox = {
    outside,
    openNetwork: enabled ? networksForPlatform(outside, base.PATH) : async () => MACHINE_NETWORK,
    isConfining: enabled,
    shortHome: enabled && process.platform === "linux" ? SHORT_HOME : undefined,
    async confine(access) {
      for (const folder of [access.home, ...(access.writable ?? [])]) mkdirSync(folder, { recursive: true });
      const rewrite = await jail(access);
      const own = {
        ...base,
        ...access.network?.environment,
        HOME: access.home,
        ...(access.browser && offerBrowsers(browsers, access.home, base.PATH)),
      };
      return (argv, { cwd, env }) => start({ argv, cwd, env: { ...own, ...env } }, rewrite, access.runsCommands);
    },
  };
  if (enabled) await tryOut(sandbox);
  return sandbox;
}

const AS_NOBODY = ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"];
const unconfined: Jail = async (access) => (command) => ({
  ...command,
  argv: [...(mustShedRoot(access) ? AS_NOBODY : []), ...withLifeline(command)],
});

function jailForPlatform(environment: Environment, view: () => View, secret: string[], bounds: Bounds): Jail {
  if (process.platform === "darwin") return seatbelt(view(), secret, environment.PATH);
  if (process.platform !== "linux") throw new UsageError("Whetstone runs on Linux and macOS. On Windows, use WSL 2.");
  const bwrap = which.sync("bwrap", { path: environment.PATH, nothrow: true });
  if (bwrap) return bubblewrap(bwrap, view(), bounds.temporaryMb);
  throw new UsageError(
    `The sandbox needs bubblewrap, and bwrap is not on PATH. Install it: sudo apt-get install bubblewrap\n${NO_SANDBOX_HINT}`,
  );
}

async function tryOut(sandbox: Sandbox): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), "whetstone-sandbox-"));
  let network: Network | undefined;
  try {
    network = await sandbox.openNetwork("agent");
    const { child, ended } = (await sandbox.confine({ home, network }))(["/bin/sh", "-c", ":"], { cwd: home });
    const log = keepLog(child.stdout, child.stderr);
    if ((await ended) !== 0) throw new Error(log());
  } catch (error) {
    const advice =
      process.platform === "darwin"
        ? "macOS starts no sandbox inside another, such as an editor's or an agent's. Try a plain terminal."
        : "bubblewrap needs user namespaces. On Ubuntu 24.04 and later, allow them with the AppArmor profile in docs/safety.md.";
    throw new UsageError(`The sandbox cannot start: ${messageOf(error)}\n${advice}\n${NO_SANDBOX_HINT}`);
  } finally {
    network?.close();
    rmSync(home, { recursive: true, force: true });
  }
}

export interface Finished {
  code: number | null;
  timedOut: boolean;
  /** A sentence on the bound that ended it, with which the log also ends. */
  breach?: string;
  log: string;
}

/** Waits for a process that should end by itself, and ends it at the time limit or when the signal says to. */
export async function finish(confined: Confined, seconds: number, signal?: AbortSignal): Promise<Finished> {
  const log = keepLog(confined.child.stdout, confined.child.stderr);
  confined.child.stdin.end();
  let timedOut = false;
  const stop = (): void => void confined.stop();
  const timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, seconds * 1000);
  if (signal?.aborted) stop();
  signal?.addEventListener("abort", stop);
  const code = await confined.ended;
  clearTimeout(timer);
  signal?.removeEventListener("abort", stop);
  signal?.throwIfAborted();
  const breach = code === 0 ? undefined : confined.breach(log());
  return { code, timedOut, breach, log: breach ? `${log()}\n${breach}`.trim() : log() };
}
