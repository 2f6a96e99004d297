import { once } from "node:events";
import { cp, realpath, stat } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";
import type { AppSource } from "../domain/ports/app.ts";
import { isReadable } from "../sandbox/access.ts";
import { isInside } from "../sandbox/mounts.ts";

/** Copies what a web server would show: no dot files, nothing unreadable, and nothing behind a link that leads out of the folder. */
export async function copySite(from: string, to: string, skip: string): Promise<void> {
  const root = await realpath(from);
  const isShown = async (path: string): Promise<boolean> => {
    const real = await realpath(path).catch(() => undefined);
    if (!real || !isInside(root, real) || real === skip || !isReadable(real)) return false;
    const stats = await stat(real);
    if (!stats.isFile() && !stats.isDirectory()) return false;
    // A link to a folder above itself would be copied for ever.
    return path === root || (!basename(path).startsWith(".") && (real === path || !isInside(real, path)));
  };
  await cp(root, to, { recursive: true, dereference: true, filter: isShown });
}

/** Serves a folder that `copySite` made. It stores nothing, so a new browser context is all the fresh data there is. */
export function staticSite(folder: string, capacity: number): AppSource {
  return {
    capacity,
    async launch() {
      // Exported tests share this file, and only those of a static site have the package.
      const files = (await import("sirv")).default(folder, { single: true, dev: true });
      const server = createServer((request, response) => {
        if (request.method === "GET" || request.method === "HEAD") return files(request, response);
        response.writeHead(405).end();
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      return {
        url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
        services: {},
        restart: async () => {},
        reset: async () => {},
        query: () => Promise.reject(new Error("A static site has no database.")),
        logs: () => "",
        stop: async () => server.close().closeAllConnections(),
      };
    },
  };
}
