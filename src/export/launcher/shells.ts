import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { SHUTDOWN_GRACE_MS } from "../../app/managed-app.ts";

/** Ends a command and all that it started once this script is gone, even if it was killed. */
const WATCHER = `( (trap '' TERM; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & ); exec 3<&-`;

export interface Shell {
  child: ChildProcess;
  /** Its exit code, or null after a signal. */
  ended: Promise<number | null>;
  stop(): Promise<void>;
}

/** The running commands of one copy of the app, each in a process group of its own. */
export class Shells {
  readonly #running = new Set<Shell>();
  readonly #output: "inherit" | number;

  constructor(output: "inherit" | number) {
    this.#output = output;
  }

  async start(script: string, cwd: string, env: NodeJS.ProcessEnv): Promise<Shell> {
    const child = spawn("bash", ["-c", `${WATCHER}\n${script}`], {
      cwd,
      env,
      stdio: ["ignore", this.#output, this.#output, "pipe"],
      detached: true,
    });
    await once(child, "spawn").catch((error: Error) => {
      throw new Error(`bash could not be started in ${cwd}: ${error.message}`);
    });
    const ended = once(child, "exit").then(([code]) => {
      this.#running.delete(shell);
      child.stdio[3]?.destroy();
      return code;
    });
    const shell: Shell = { child, ended, stop: () => stopGroup(shell) };
    this.#running.add(shell);
    return shell;
  }

  firstEnd(): Promise<unknown> {
    return Promise.race([...this.#running].map(({ ended }) => ended));
  }

  stop(): Promise<unknown> {
    return Promise.all([...this.#running].map(stopGroup));
  }
}

async function stopGroup({ child, ended }: Shell): Promise<void> {
  const signal = (name: NodeJS.Signals): void => {
    try {
      if (child.pid) process.kill(-child.pid, name);
    } catch {}
  };
  signal("SIGTERM");
  await Promise.race([ended, sleep(SHUTDOWN_GRACE_MS, undefined, { ref: false })]);
  signal("SIGKILL");
}
