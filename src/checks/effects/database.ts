import { z } from "zod";
import type { Effects } from "../../domain/checks/effects.ts";
import type { App } from "../../domain/ports/app.ts";
import { identifier } from "../../domain/util/sql.ts";

/** Each table's size, and a text for each of its first rows. */
export type Tables = Map<string, { total: number; rows: string[] }>;

const MOST = { tables: 100, rows: 2000, cellCharacters: 500 };
const Listed = z.array(z.object({ name: z.string(), fields: z.string() }));
const Digests = z.array(z.object({ name: z.string(), total: z.number(), digest: z.string().nullable() }));

const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;

const DIALECTS = [
  {
    tables: `SELECT t.name AS name, (SELECT json_group_array(c.name) FROM pragma_table_info(t.name) c) AS fields
      FROM pragma_table_list t WHERE t.schema = 'main' AND t.type = 'table' AND t.name NOT LIKE 'sqlite_%'`,
    list: "json_group_array(line)",
    line: (fields: string[]) =>
      fields
        .map((field) => `quote(${identifier(field)})`)
        .map((cell) => `length(${cell}) || substr(${cell}, 1, ${MOST.cellCharacters})`)
        .join(" || "),
  },
  {
    tables: "SELECT tablename::text AS name, '[]' AS fields FROM pg_tables WHERE schemaname = current_schema()",
    list: "json_agg(line)::text",
    line: () => "md5(whole_row::text)",
  },
];

/** Gives the function that reads every table in one query. That gives nothing where no database is within reach. */
export function tableReader(app: App): () => Promise<Tables | undefined> {
  let digestQuery: Promise<string | undefined> | undefined;

  async function writeQuery(): Promise<string | undefined> {
    for (const { tables, list, line } of DIALECTS) {
      const listed = Listed.safeParse(await app.query(tables).catch(() => undefined));
      if (!listed.success) continue;
      return listed.data
        .slice(0, MOST.tables)
        .map(({ name, fields }) => {
          const row = line(z.array(z.string()).parse(JSON.parse(fields)));
          const rows = `SELECT ${row} AS line FROM ${identifier(name)} AS whole_row LIMIT ${MOST.rows}`;
          return `SELECT ${literal(name)} AS name, (SELECT count(*) FROM ${identifier(name)}) AS total, (SELECT ${list} FROM (${rows}) AS lines) AS digest`;
        })
        .join(" UNION ALL ");
    }
    return undefined;
  }

  return async () => {
    digestQuery ??= writeQuery();
    const sql = await digestQuery;
    const digests = Digests.safeParse(sql && (await app.query(sql).catch(() => undefined)));
    if (!digests.success) return undefined;
    return new Map(
      digests.data.map(({ name, total, digest }) => [
        name,
        { total, rows: z.array(z.string()).parse(JSON.parse(digest ?? "[]")) },
      ]),
    );
  };
}

export function tableChanges(before: Tables | undefined, after: Tables | undefined): NonNullable<Effects["database"]> {
  return [...(after ?? [])].flatMap(([table, now]) => {
    const was = before?.get(table);
    if (!was) return [];
    const old = new Set(was.rows);
    const growth = now.total - was.total;
    // In a table too long to read whole, a deletion brings another row into view.
    const isCutShort = was.total > was.rows.length && growth < 0;
    const added = Math.max(isCutShort ? 0 : now.rows.filter((row) => !old.has(row)).length, growth);
    return added > 0 || growth < 0 ? { table, added, removed: added - growth } : [];
  });
}
