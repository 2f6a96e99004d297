import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";

const MIGRATIONS = join(import.meta.dirname, "migrations");

export const db = new Database(join(process.env.DATA_DIR, "app.db"));

// Foreign keys are off meanwhile, so that rebuilding a table does not delete the rows that refer to it.
db.exec("PRAGMA foreign_keys = OFF; CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)");
for (const name of readdirSync(MIGRATIONS).sort()) {
  if (!name.endsWith(".sql") || db.prepare("SELECT 1 FROM migrations WHERE name = ?").get(name)) continue;
  db.transaction(() => {
    db.exec(readFileSync(join(MIGRATIONS, name), "utf8"));
    db.prepare("INSERT INTO migrations VALUES (?)").run(name);
  })();
}
db.exec("PRAGMA foreign_keys = ON");
