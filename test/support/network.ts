import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** A server of the user's, on the machine's loopback. `visits` lists the paths that it was asked for. */
export async function hostServer(address = "127.0.0.1") {
  const visits = [];
  const server = createServer(({ url }, response) => {
    visits.push(url);
    response.writeHead(200, { "access-control-allow-origin": "*" }).end("hello");
  }).on("upgrade", ({ url }, socket) => {
    visits.push(url);
    socket.destroy();
  });
  await once(server.listen(0, address), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { port, visits, url: `http://${address}:${port}`, close: () => new Promise((done) => server.close(done)) };
}
