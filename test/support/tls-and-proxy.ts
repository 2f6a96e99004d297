// What lies between a company's machine and its model server, all on loopback.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { listen } from "./gateway.ts";
import { temporaryFolder } from "./world.ts";

/** A TLS server whose certificate is its own authority. */
export function privateAuthority() {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(temporaryFolder(), name));
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1,IP:0.0.0.0";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  return { cert, serve: (handler) => createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, handler) };
}

/** Whatever host it is asked for, it connects to that port on loopback. */
export async function tunnellingProxy() {
  const tunnels = [];
  const port = await listen(
    createServer().on("connect", ({ url, headers }, client) => {
      tunnels.push(headers);
      const server = connect(Number(url.split(":")[1]), "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
      for (const socket of [client, server]) socket.on("error", () => {});
      client.pipe(server).pipe(client);
    }),
  );
  return { port, tunnels };
}
