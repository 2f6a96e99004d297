// Serves this folder. Any static host can do the same.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".mjs": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".webp": "image/webp",
  ".woff2": "font/woff2",
  ".wasm": "application/wasm",
};

createServer(async (request, response) => {
  try {
    const path = decodeURIComponent(request.url.split("?")[0]).replace(/\/$/, "/index.html");
    // This keeps out both ../ and files such as .env.
    if (path.includes("/.")) throw new Error("hidden");
    const body = await readFile(join(import.meta.dirname, path));
    response
      .writeHead(200, { "content-type": TYPES[extname(path).toLowerCase()] ?? "application/octet-stream" })
      .end(body);
  } catch {
    response.writeHead(404).end("Not found");
  }
}).listen(process.env.PORT ?? 4700, process.env.HOST || "127.0.0.1");
process.on("SIGTERM", () => process.exit());
