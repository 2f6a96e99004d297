import type { ChildProcess } from "node:child_process";
import { get } from "node:http";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { connectToLoopback } from "../sandbox/network/sockets.ts";

const READY_SECONDS = 90;
/** For a server that takes a request and keeps it waiting, as a development server does while it compiles the page. */
const BUSY_SECONDS = 240;
const ANSWER_MS = 10_000;

export interface Answer {
  port: number;
  status: number;
  /** It is HTML or a redirect, and no error. */
  isPage: boolean;
}

/** How a port answers; nothing if it does not. By default it is a port of this machine. */
export async function answerAt(
  port: number,
  path: string,
  {
    connect = connectToLoopback,
    timeoutMs = ANSWER_MS,
  }: { connect?(port: number): Promise<Socket>; timeoutMs?: number },
): Promise<Answer | undefined> {
  const socket = await connect(port).catch(() => undefined);
  if (!socket) return undefined;
  const headers = { host: `localhost:${port}`, accept: "text/html,*/*" };
  const signal = AbortSignal.timeout(timeoutMs);
  return new Promise<Answer | undefined>((resolve) => {
    get({ createConnection: () => socket, path: encodeURI(path), headers, signal }, (response) => {
      const { statusCode: status = 0, headers: given } = response;
      resolve({
        port,
        status,
        isPage: status < 400 && (status >= 300 || /html/.test(given["content-type"] ?? "html")),
      });
    }).on("error", () => resolve(undefined));
  }).finally(() => socket.destroy());
}

/** With no path named, any sign of a working server will do: an API often has no page at its root. */
export const isReady = (status: number, ready: string | undefined): boolean => status < (ready ? 400 : 500);

export const hasExited = (child: ChildProcess): boolean => child.exitCode !== null || child.signalCode !== null;

/** Waits for a service to answer. If it does not, says why in words that follow the service's name. */
export async function whyNotReady(
  { child, ended }: { child: ChildProcess; ended: Promise<number | null> },
  finder: { port: number; status(path: string): Promise<number | undefined> },
  ready: string | undefined,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const began = Date.now();
  let seconds = READY_SECONDS;
  let status: number | undefined;
  for (let pause = 5; Date.now() < began + seconds * 1000; pause = Math.min(pause + 2, 100)) {
    signal?.throwIfAborted();
    if (hasExited(child)) return `exited with ${await ended} before it answered`;
    const asked = Date.now();
    status = await finder.status(ready ?? "/");
    if (status && isReady(status, ready)) return undefined;
    if (!status && Date.now() - asked >= ANSWER_MS * 0.9) seconds = BUSY_SECONDS;
    await sleep(pause);
  }
  return status
    ? `still answered ${status} at ${ready ?? "/"} after ${seconds} s`
    : `did not answer on $PORT (${finder.port}) within ${seconds} s. It must listen on that port`;
}
