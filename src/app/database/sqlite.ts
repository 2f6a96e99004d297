import { createHash } from "node:crypto";
import { lstat, readFile } from "node:fs/promises";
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
type Rows = z.infer<typeof Rows>;

const MOST_REMEMBERED = { answers: 100, bytes: 8_000_000 };
const UNREPEATABLE = /(random(blob)?|date|time(diff)?|julianday|unixepoch)\W*\(|current_/i;
const remembered = new Map<string, Rows>();

/** Every replay reads the same seeded data, so an answer is used again for the same query of the same bytes. */
export async function querySqlite(host: AppHost, place: AppFolders, file: string, sql: string): Promise<Rows> {
  const keyNow = (): Promise<string | undefined> => keyOf(join(place.data, file), sql).catch(() => undefined);
  const key = UNREPEATABLE.test(sql) ? undefined : await keyNow();
  if (!key) return runQuery(host, place, file, sql);
  const known = remembered.get(key);
  const rows = known ?? (await runQuery(host, place, file, sql));
  remembered.delete(key);
  if (known || key === (await keyNow())) remembered.set(key, rows);
  for (const oldest of [...remembered.keys()].slice(0, -MOST_REMEMBERED.answers)) remembered.delete(oldest);
  return rows;
}

async function keyOf(database: string, sql: string): Promise<string | undefined> {
  const hash = createHash("sha256").update(sql);
  for (const suffix of ["", "-wal", "-journal"]) {
    const stats = await lstat(database + suffix).catch(() => undefined);
    if (stats && (!stats.isFile() || stats.size > MOST_REMEMBERED.bytes)) return undefined;
    hash.update(`\n${stats?.size}\n`).update(stats ? await readFile(database + suffix) : "");
  }
  return hash.digest("hex");
}

/** Both the file and the query come from a model, so the query runs in the sandbox, with a time limit. */
async function runQuery(host: AppHost, place: AppFolders, file: string, sql: string): Promise<Rows> {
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
