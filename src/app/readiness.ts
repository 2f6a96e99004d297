import type { ChildProcess } from "node:child_process";
import { Agent, get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

// An agent of its own keeps these requests off any proxy that the process is set up to use.
const direct = new Agent();
const LOOPBACK = ["127.0.0.1", "::1"];
const READY_SECONDS = 90;

/** The status with which a port on this machine answers, over IPv4 or IPv6; nothing if it does not. */
export async function statusAt(port: number, path: string, timeoutMs: number): Promise<number | undefined> {
  const ask = (host: string): Promise<number | undefined> =>
    new Promise((resolve, reject) => {
      const headers = { host: `localhost:${port}`, accept: "text/html,*/*" };
      const signal = AbortSignal.timeout(timeoutMs);
      get({ host, port, path: encodeURI(path), headers, agent: direct, signal }, (response) => {
        resolve(response.statusCode);
        response.destroy();
      }).on("error", reject);
    });
  return Promise.any(LOOPBACK.map(ask)).catch(() => undefined);
}

export const hasExited = (child: ChildProcess): boolean => child.exitCode !== null || child.signalCode !== null;

/** Waits for a service to answer. If it does not, says why in words that follow the service's name. */
export async function whyNotReady(
  { child, ended }: { child: ChildProcess; ended: Promise<number | null> },
  port: number,
  ready: string | undefined,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const deadline = Date.now() + READY_SECONDS * 1000;
  let status: number | undefined;
  for (let pause = 5; Date.now() < deadline; pause = Math.min(pause + 2, 100)) {
    signal?.throwIfAborted();
    if (hasExited(child)) return `exited with ${await ended} before it answered`;
    status = await statusAt(port, ready ?? "/", 10_000);
    // With no path named, any sign of a working server will do: an API often has no page at its root.
    if (status && status < (ready ? 400 : 500)) return undefined;
    await sleep(pause);
  }
  return status
    ? `still answered ${status} at ${ready ?? "/"} after ${READY_SECONDS} s`
    : `did not answer on $PORT (${port}) within ${READY_SECONDS} s. It must listen on that port, not on one of its own`;
}
