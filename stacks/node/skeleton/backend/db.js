import { join } from "node:path";
import Database from "libsql";

export const db = new Database(join(process.env.DATA_DIR, "app.db"));

db.exec(`
  PRAGMA foreign_keys = ON;
  CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
`);
