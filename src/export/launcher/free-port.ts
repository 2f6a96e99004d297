import { once } from "node:events";
import { createServer } from "node:net";

/** The first free port from the one wanted, apart from those that are held. */
export async function freePort(wanted: number, held: number[]): Promise<number> {
  for (let port = wanted; ; port++) {
    if (held.includes(port)) continue;
    if ((await isFree(port)) && (await isFree(port, "127.0.0.1")) && (await isFree(port, "::1"))) return port;
  }
}

async function isFree(port: number, host?: string): Promise<boolean> {
  const server = createServer();
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EACCES") throw new Error(`You may not listen on port ${port}. Set PORT to one above 1023.`);
    return code !== "EADDRINUSE";
  }
  await once(server.close(), "close");
  return true;
}
