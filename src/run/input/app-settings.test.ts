import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import fc from "fast-check";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../../test/support/world.ts";
import { Settings } from "../../domain/settings/settings.ts";
import { readAppSettings } from "./app-settings.ts";
import { readEnvFile } from "./env-file.ts";

function saved(text, folder = temporaryFolder()) {
  writeFileSync(join(folder, "given.yaml"), text);
  return join(folder, "given.yaml");
}
const read = (lines, settings = {}) =>
  readAppSettings(Settings.parse({ appEnv: saved(lines.join("\n")), ...settings }));

test.each([
  [["POSTGRES_URL=postgres://ann:pw@db.example.com/shop"], "db.example.com:5432"],
  [["STORE=postgresql+asyncpg://localhost:5544/shop"], "localhost:5544"],
  [["MONGODB_URI=mongodb://one.example.com,two.example.com:27018/shop"], "one.example.com:27017 two.example.com:27018"],
  [["SESSIONS=rediss://:pw@[::1]:7000/0"], "[::1]:7000"],
  [["JOBS=amqp://localhost"], "localhost:5672"],
  [["EMAIL_URL=smtps://ann%40example.com:pw@relay.example.com"], "relay.example.com:465"],
  [["THING=newdb://box.example.com:4000"], "box.example.com:4000"],
  [["SOURCE=jdbc:mysql://box:3307/shop?user=ann"], "box:3307"],
  [["SOURCE=jdbc:sqlserver://box;databaseName=shop"], "box:1433"],
  [["SOURCE=jdbc:oracle:thin:@box:1521/shop"], "box:1521"],
  [["MAIN=host=box port=5544 dbname=shop"], "box:5544"],
  [["ConnectionStrings__Default=Server=tcp:box,1444;Initial Catalog=shop"], "box:1444"],
  [["MAIN=ann:pw@tcp(box:3306)/shop"], "box:3306"],
  [["MAIN=mysql:host=box;dbname=shop"], "box:3306"],
  [["PGHOST=box", "PGUSER=ann", "PGPASSWORD=Xk29-fjq", "PGDATABASE=shop"], "box:5432"],
  [["PGDATABASE=shop"], "localhost:5432"],
  [["DB_HOST=10.0.0.5", "DB_PORT=4000", "DB_NAME=shop", "DB_USERNAME=ann"], "10.0.0.5:4000"],
  [["DB_NAME=shop", "DB_USER=ann"], "localhost:5432 localhost:3306"],
  [["LEGACY_HOST=box", "LEGACY_PORT=3306", "LEGACY_USER=ann"], "box:3306"],
  [["REDIS_PORT=6390"], "localhost:6390"],
  [["spring.redis.host=box"], "box:6379"],
  [["MAIL_SERVER=box", "MAIL_PORT=2600"], "box:2600"],
  [["OUTBOUND=smtp.example.com"], "smtp.example.com:587"],
  [["EVENTS=one:9092,two:9092"], "one:9092 two:9092"],
  [
    ["NEXT_PUBLIC_SUPABASE_URL=https://own.example.com", "NEXT_PUBLIC_SUPABASE_ANON_KEY=Xk29-fjq"],
    "own.example.com:443",
  ],
  [["BACKEND=https://abc.supabase.co"], "abc.supabase.co:443"],
  [["KV_REST_API_URL=https://kv.example.com", "KV_REST_API_TOKEN=Xk29-fjq"], "kv.example.com:443"],
  [["WORK=https://sqs.eu-west-1.amazonaws.com/1/orders"], "sqs.eu-west-1.amazonaws.com:443"],
  [["SEARCH=http://localhost:9200"], "localhost:9200"],
  [['CONFIG={"main":"mysql://box/shop"}'], "box:3306"],
  [["DATABASE_URL=file:./dev.db"], ""],
  [["STORE=/srv/shop/live.sqlite3"], ""],
  [["DB_PATH=../live"], ""],
])("%j is withheld and named, unless the user says that it is safe", async (lines, hosts) => {
  const names = lines.map((line) => line.split("=")[0]);
  const { environment, warnings, serviceHosts } = await read([...lines, "MODE=test"]);
  expect([environment, serviceHosts]).toEqual([{ MODE: "test" }, []]);
  expect(warnings).toEqual([expect.stringMatching(`${names.join(", ")}\\..*--allow-service ${names[0]}$`)]);

  const allowed = await read(lines, { allowServices: [names[0]] });
  expect([Object.keys(allowed.environment), allowed.serviceHosts.join(" ")]).toEqual([names, hosts]);
});

test("settings that only sound like a service are passed on", async () => {
  const lines = [
    ...["APP_URL=http://localhost:3000", "API_HOST=api.example.com", "API_PORT=443", "APP_NAME=Shop"],
    ...["EMAIL_FROM_ADDRESS=shop@example.com", "EMAIL_LOGO_URL=https://example.com/logo.png", "MAIL_FROM=Shop"],
    ...["DB_POOL_SIZE=5", "DB_CONNECTION=sqlite", "DB_PASSWORD=SunFlowerQz", "QUEUE_NAME=orders", "TEST_DB=:memory:"],
    ...["DEEP_LINK=shop://open", "SENTRY_DSN=https://k3y@errors.example.com/1", "FEEDBACK_URL=https://example.com/f"],
    ...["OPENS=10:25", "CORS=http://localhost:5173,http://localhost:8080", "SMTP_PASS=Xk29-fjq"],
  ];
  const { environment, warnings } = await read(lines);
  expect([environment, warnings]).toEqual([parse(lines.join("\n")), []]);
});

test("a service that is named as safe brings no other along", async () => {
  const lines = ["REDIS_URL=redis://test", "REDIS_HOST=live", "POSTGRES_URL=postgres://live/shop"];
  const { environment, warnings } = await read(lines, { allowServices: ["REDIS_URL"] });
  expect([Object.keys(environment), warnings[0]]).toEqual([
    ["REDIS_URL"],
    expect.stringContaining("REDIS_HOST, POSTGRES_URL."),
  ]);
});

test("a secret too ordinary to mask and a skipped line are named, without their values", async () => {
  const { warnings } = await read(["# Shop", "ADMIN_PASSWORD=sunflower", "STRIPE_KEY sunflower"]);
  expect(warnings).toEqual([expect.stringMatching(/skipped: 3\.$/), expect.stringContaining("code: ADMIN_PASSWORD.")]);
  expect(warnings.join()).not.toContain("sunflower");
});

test.each([
  ["MAIL_PASSWORD=Tr0ub#4dor", "the # in the value of MAIL_PASSWORD"],
  ["export COLOUR=#Tr0ub", "the # in the value of COLOUR"],
  ['KEY="Tr0ub\nNEXT="b"', "KEY begins with a quotation mark"],
  ["KEY=“Tr0ub”", "KEY begins with a quotation mark"],
  ["KEY=-----BEGIN KEY-----\nTr0ub\n-----END KEY-----", "KEY seems to go on over several lines"],
])("%j is refused with its line and the fix, and is not quoted", async (line, cause) => {
  const { message } = await read(['FIRST="one\ntwo"', "", line]).catch((error) => error);
  expect(message).toMatch(new RegExp(`^Line 4 of .*${cause}.*='\\.\\.\\.'`));
  expect(message).not.toContain("Tr0ub");
});

test("any value in quotes is read whole, whatever comment follows it", () => {
  const folder = temporaryFolder();
  const values = fc.string({ unit: fc.constantFrom(..."a#= \nñ$:") });
  const around = fc.tuple(
    fc.constantFrom("A=", "export A = ", "  A: "),
    fc.constantFrom("'", '"', "`"),
    fc.constantFrom("", " # it's", "#x"),
  );
  fc.assert(
    fc.property(values, around, (value, [start, quote, comment]) => {
      const file = saved(`EMPTY=\n${start}${quote}${value}${quote}${comment}\nB=b # note\nC= # none\n`, folder);
      expect(readEnvFile(file)).toEqual({ values: { EMPTY: "", A: value, B: "b", C: "" }, skipped: [] });
    }),
    { seed: 3, numRuns: 100 },
  );
});

test("the password that a login check types is a secret, and the user's address is not", async () => {
  const steps = [
    { do: "fill", target: "#a", value: "ann@example.com" },
    { do: "fill", target: "label=Mot de passe", value: "SunFlowerQz" },
    { do: "fill", target: "#c", value: "Tr0ub4dor&3" },
  ];
  const { mask } = await readAppSettings(Settings.parse({ login: saved(JSON.stringify({ title: "in", steps })) }));
  expect(mask.text(steps.map(({ value }) => value).join())).toBe("ann@example.com,[LOGIN_PASSWORD],[LOGIN_PASSWORD]");
});
