import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { keepLog } from "../../sandbox/process.ts";
import type { AppFolders, AppHost } from "../services.ts";

const SCRIPT = fileURLToPath(new URL("../../../runtime/query-sqlite.cjs", import.meta.url));
const QUERY_SECONDS = 20;
const Rows = z.array(z.record(z.string(), z.unknown()));

/** Both the file and the query come from a model, so the query runs in the sandbox, with a time limit. */
export async function querySqlite(
  host: AppHost,
  place: AppFolders,
  file: string,
  sql: string,
): Promise<z.infer<typeof Rows>> {
  const sqlite = createRequire(import.meta.url).resolve("node-sqlite3-wasm");
  const start = await host.sandbox.confine({ home: place.home, readable: [place.data, SCRIPT, dirname(sqlite)] });
  const confined = start([process.execPath, SCRIPT, sqlite, join(place.data, file)], { cwd: place.home });
  const errors = keepLog(confined.child.stderr);
  const timer = setTimeout(() => void confined.stop(), QUERY_SECONDS * 1000);
  confined.child.stdin.end(sql);
  const [output, code] = await Promise.all([text(confined.child.stdout), confined.ended]).finally(() =>
    clearTimeout(timer),
  );
  const why = confined.breach() ?? (errors() || `it did not end within ${QUERY_SECONDS} s`);
  if (code !== 0) throw new Error(`The query failed: ${why}`);
  return Rows.parse(JSON.parse(output));
}
