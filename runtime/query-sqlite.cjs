// Usage: node query-sqlite.cjs SQLITE_MODULE DATABASE < QUERY
// Prints the rows as JSON. It reads a copy, so the app's own file is never locked or changed.
const { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");

const MOST_ROWS = 1000;
const [, , sqliteModule, database] = process.argv;
// Optimising SQLite's code costs several times what a query does.
require("node:v8").setFlagsFromString("--liftoff-only");
const { Database } = require(sqliteModule);

function query(sql, copy) {
  if (!existsSync(database)) throw new Error("the database file does not exist; the app has not created it there");
  for (const suffix of ["", "-wal", "-journal"]) {
    if (existsSync(database + suffix)) copyFileSync(database + suffix, copy + suffix);
  }
  const connection = new Database(copy);
  // This build can read a write-ahead log only while it has the file to itself.
  connection.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA query_only = ON");
  const rows = [];
  for (const row of connection.prepare(sql).iterate()) {
    if (rows.push(row) > MOST_ROWS) throw new Error(`more than ${MOST_ROWS} rows; narrow the query or count them`);
  }
  return rows;
}

function plain(_key, value) {
  if (typeof value === "bigint") return String(value);
  return value instanceof Uint8Array ? `(${value.length} bytes)` : value;
}

const folder = mkdtempSync(join(tmpdir(), "query-"));
try {
  process.stdout.write(JSON.stringify(query(readFileSync(0, "utf8"), join(folder, "copy.db")), plain));
} catch (error) {
  process.stderr.write(error.message);
  process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
