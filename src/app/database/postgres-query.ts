const MOST_ROWS = 1000;

/** Runs one query that can only read. Numbers come back as numbers and dates as text, as they do from SQLite. */
export async function queryPostgres(url: string, sql: string): Promise<Record<string, unknown>[]> {
  const { default: pg } = await import("pg");
  const { INT8, NUMERIC, DATE, TIMESTAMP, TIMESTAMPTZ } = pg.types.builtins;
  const client = new pg.Client({ connectionString: url, ssl: false, statement_timeout: 20_000 }).on("error", () => {});
  for (const type of [INT8, NUMERIC]) client.setTypeParser(type, Number);
  for (const type of [DATE, TIMESTAMP, TIMESTAMPTZ]) client.setTypeParser(type, String);
  await client.connect();
  try {
    await client.query("BEGIN READ ONLY");
    // A named statement can hold only one command, so the query cannot end the transaction and then write.
    await client.query({ name: "check", text: `DECLARE found CURSOR FOR ${sql}` });
    const { rows } = await client.query(`FETCH ${MOST_ROWS + 1} FROM found`);
    if (rows.length > MOST_ROWS) throw new Error(`more than ${MOST_ROWS} rows; narrow the query or count them`);
    return rows;
  } finally {
    await client.end();
  }
}
