import type { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { portsOfGroup } from "../launcher/group-ports.ts";

/** The workers of one run of the tests have one parent. */
const LOCK = join(tmpdir(), `e2e-ports-${process.ppid}.lock`);

/**
 * Two copies of an app with a port fixed in its code cannot run at once, so their workers take turns. Each worker
 * learns at its first start whether that is so.
 */
export class PortLock {
  hasFixedPort: boolean | undefined;
  #isHeld = false;

  async acquire(): Promise<void> {
    while (this.hasFixedPort !== false && !this.#isHeld) {
      try {
        writeFileSync(LOCK, String(process.pid), { flag: "wx" });
        this.#isHeld = true;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
        if (isAbandoned()) rmSync(LOCK, { force: true });
        await sleep(50);
      }
    }
  }

  release(): void {
    if (this.#isHeld) rmSync(LOCK, { force: true });
    this.#isHeld = false;
  }

  /** Starts the app, and sees whether it listens on any port but those `given` to it. */
  async watch(start: () => Promise<void>, given: number[]): Promise<void> {
    if (this.hasFixedPort !== undefined) return start();
    // The launcher may be an earlier version's, which tells of no process that it starts.
    const children: ChildProcess[] = [];
    const note = (message: unknown): void => void children.push((message as { process: ChildProcess }).process);
    subscribe("child_process", note);
    await start().finally(() => unsubscribe("child_process", note));
    const ports = await Promise.all(children.map(({ pid }) => (pid ? portsOfGroup(pid) : [])));
    this.hasFixedPort = ports.flat().some((port) => !given.includes(port));
    if (!this.hasFixedPort) this.release();
  }
}

function isAbandoned(): boolean {
  try {
    // It is empty for a moment after it is made.
    process.kill(Number(readFileSync(LOCK, "utf8") || process.pid), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
