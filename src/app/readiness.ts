import { Agent, get } from "node:http";

// An agent of its own keeps these requests off any proxy that the process is set up to use.
const direct = new Agent();
const LOOPBACK = ["127.0.0.1", "::1"];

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
