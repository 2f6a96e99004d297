import { createHash } from "node:crypto";
import { lstat, open } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { BINARY, isJson, type StoredData, store } from "../../domain/qa/stored-data.ts";
import { messageOf } from "../../domain/util/errors.ts";
import { identifier } from "../../domain/util/sql.ts";
import { filesUnder } from "../../workspace/files.ts";
import type { AppFolders, AppHost } from "../services.ts";
import { querySqlite } from "./sqlite.ts";

export interface Reading {
  data: StoredData;
  /** Those of its places that are the columns of a database. */
  columns: string[];
}

const MOST_BYTES_READ = 20_000_000;
const SQLITE_HEADER = "SQLite format 3\0";
const BOOKKEEPING = /(-wal|-shm|-journal|\.(pid|lock|log|tmp))$|(^|\/)\.gitignore$/;
const Tables = z.array(z.object({ name: z.string(), source: z.string(), fields: z.string() }));
const Contents = z.array(z.object({ position: z.number(), content: z.string().nullable() }));

interface Dialect {
  tables: string;
  /** An aggregate that gives all rows as JSON, a list of cells each. Bytes are written as PostgreSQL writes them. */
  rows(cells: string[]): string;
}

const SQLITE: Dialect = {
  tables: `SELECT t.name AS name, format('"%w"', t.name) AS source,
    (SELECT json_group_array(c.name) FROM pragma_table_xinfo(t.name) c) AS fields
    FROM pragma_table_list t WHERE t.schema = 'main' AND t.type = 'table' AND t.name NOT GLOB 'sqlite_*'`,
  rows: (cells) =>
    `json_group_array(json_array(${cells.map((cell) => `iif(typeof(${cell}) = 'blob', '\\x' || lower(hex(${cell})), ${cell})`)}))`,
};
const POSTGRES: Dialect = {
  tables: `SELECT c.oid::regclass::text AS name, c.oid::regclass::text AS source, json_agg(attname)::text AS fields
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
    WHERE relkind = 'r' AND relowner = current_user::regrole AND relpersistence <> 't' GROUP BY c.oid`,
  rows: (cells) => `json_agg(ARRAY[${cells.map((cell) => `to_json(${cell})`)}])::text`,
};

/** All that a copy of the app has stored. Nothing of it may be running, since its files are read outside the sandbox. */
export async function readData(host: AppHost, place: AppFolders): Promise<Reading> {
  const reading: Reading = { data: new Map(), columns: [] };
  if (place.database) await readTables(reading, "", POSTGRES, place.database.query);
  for (const file of filesUnder(place.data).filter((name) => !BOOKKEEPING.test(name))) {
    const stats = await lstat(join(place.data, file));
    if (!stats.isFile()) continue;
    const bytes = await firstBytes(join(place.data, file), Math.min(stats.size, MOST_BYTES_READ));
    if (bytes.toString("latin1", 0, SQLITE_HEADER.length) === SQLITE_HEADER)
      await readTables(reading, `${file}: `, SQLITE, (sql) => querySqlite(host, place, file, sql)).catch(
        (error: unknown) => {
          // What a damaged file held counts as gone.
          if (!/malformed|not a database/.test(messageOf(error))) throw error;
        },
      );
    else {
      reading.data.set(file, []);
      store(reading.data, file, contentOf(bytes));
    }
  }
  return reading;
}

async function firstBytes(path: string, count: number): Promise<Buffer> {
  const file = await open(path);
  return (await file.read(Buffer.alloc(count), 0, count).finally(() => file.close())).buffer;
}

/** JSON whole, any other text by its lines, and the rest by a hash. */
function contentOf(bytes: Buffer): string | string[] {
  const text = new TextDecoder().decode(bytes);
  if (/[\0\ufffd]/.test(text)) return `${BINARY} ${createHash("sha256").update(bytes).digest("hex").slice(0, 16)}`;
  return isJson(text) ? text : text.split(/\r?\n/);
}

async function readTables(
  { data, columns }: Reading,
  prefix: string,
  dialect: Dialect,
  query: (sql: string) => Promise<unknown>,
): Promise<void> {
  const tables = Tables.parse(await query(dialect.tables))
    .filter(({ name }) => name !== "alembic_version")
    .map((table) => ({ ...table, fields: z.array(z.string()).parse(JSON.parse(table.fields)) }));
  const selects = tables.map(
    ({ source, fields }, index) =>
      `SELECT ${index} AS position, (SELECT ${dialect.rows(fields.map(identifier))} FROM ${source}) AS content`,
  );
  for (const { position, content } of tables.length > 0
    ? Contents.parse(await query(selects.join(" UNION ALL ")))
    : []) {
    const rows = z.array(z.array(z.unknown())).parse(JSON.parse(content ?? "[]"));
    for (const [index, field] of tables[position]?.fields.entries() ?? []) {
      const column = `${prefix}${tables[position]?.name}.${field}`;
      columns.push(column);
      data.set(column, []);
      for (const { [index]: cell } of rows) {
        const isBytes = typeof cell === "string" && /^\\x[\da-f]*$/.test(cell);
        store(data, column, isBytes ? contentOf(Buffer.from(cell.slice(2), "hex")) : cell);
      }
    }
  }
}
