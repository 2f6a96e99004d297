import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import which from "which";
import type { HostSeeker } from "../domain/settings/hosts.ts";
import { messageOf, UsageError } from "../domain/util/errors.ts";
import { type Access, type Jail, mustShedRoot, NOBODY } from "./access.ts";
import { type Browsers, findBrowsers, offerBrowsers } from "./browser.ts";
import { bubblewrap, SHORT_HOME } from "./bubblewrap.ts";
import { allowedEnvironment, type Environment, packageSources } from "./environment.ts";
import { viewOfMachine } from "./mounts.ts";
import type { Network } from "./network/network.ts";
import { networksForPlatform } from "./network/open.ts";
import { Outside } from "./network/outside.ts";
import { HostRule } from "./network/rule.ts";
import { MACHINE_NETWORK } from "./network/shared-network.ts";
import { type Confined, keepLog, startProcess, withLifeline } from "./process.ts";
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
}

const NO_SANDBOX_HINT = "If this machine is already a disposable container, pass --no-sandbox.";

/** Proves that a confined process can start here, or throws a `UsageError` that names the fix. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  const { enabled, userEnvironment, secret, chromium, allowHosts = [] } = options;
  const base = allowedEnvironment(userEnvironment);
  const browsers = findBrowsers(chromium, userEnvironment);
  const jail = enabled ? jailForPlatform(base, [...secret, userEnvironment.HOME ?? "/root"], browsers) : unconfined;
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
        ...(access.browser && offerBrowsers(browsers, access.home)),
      };
      return (argv, { cwd, env }) => startProcess(rewrite({ argv: withLifeline(argv), cwd, env: { ...own, ...env } }));
    },
  };
  if (enabled) await tryOut(sandbox);
  return sandbox;
}

const AS_NOBODY = ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"];
const unconfined: Jail = async (access) => (command) =>
  mustShedRoot(access) ? { ...command, argv: [...AS_NOBODY, ...command.argv] } : command;

function jailForPlatform(environment: Environment, secret: string[], browsers: Browsers): Jail {
  if (process.platform === "darwin") return seatbelt(viewOfMachine(environment, secret, browsers), secret);
  if (process.platform !== "linux") throw new UsageError("Whetstone runs on Linux and macOS. On Windows, use WSL 2.");
  const bwrap = which.sync("bwrap", { path: environment.PATH, nothrow: true });
  if (bwrap) return bubblewrap(bwrap, viewOfMachine(environment, secret, browsers));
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
    throw new UsageError(
      `The sandbox cannot start: ${messageOf(error)}\nbubblewrap needs user namespaces. On Ubuntu 24.04 and later, allow them with ` +
        `the AppArmor profile in docs/safety.md.\n${NO_SANDBOX_HINT}`,
    );
  } finally {
    network?.close();
    rmSync(home, { recursive: true, force: true });
  }
}

export interface Finished {
  code: number | null;
  timedOut: boolean;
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
  return { code, timedOut, log: log() };
}
