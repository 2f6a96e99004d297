import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

// Each test file gets the app on an empty database of its own.
process.env.DATA_DIR = mkdtempSync(join(tmpdir(), "app-test-"));
process.on("exit", () => rmSync(process.env.DATA_DIR, { recursive: true }));
const server = (await import("./app.js")).app.listen(0, "127.0.0.1");
await once(server, "listening");
server.unref();

export async function api(method, path, body) {
  const request = {
    method,
    headers: { "content-type": "application/json", connection: "close" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`http://127.0.0.1:${server.address().port}/api${path}`, request);
  return { status: response.status, body: JSON.parse((await response.text()) || "null") };
}
