import { createServer } from "node:http";
import { listen } from "./gateway.ts";

/** A server of the user's, on the machine's loopback. `visits` lists the paths that it was asked for. */
export async function hostServer() {
  const visits = [];
  const server = createServer(({ url }, response) => {
    visits.push(url);
    response.writeHead(200, { "access-control-allow-origin": "*" }).end("hello");
  }).on("upgrade", ({ url }, socket) => {
    visits.push(url);
    socket.destroy();
  });
  const port = await listen(server);
  return { port, visits, url: `http://127.0.0.1:${port}`, close: () => new Promise((done) => server.close(done)) };
}
