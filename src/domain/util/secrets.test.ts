import { inspect } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { secretsInCookie, secretsInData, secretsInUrl } from "./secret-rules.ts";
import { Mask } from "./secrets.ts";

const LINES = [
  "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7Vq3x+Lm9Tz0c",
  "u8Hk/2RwPy5eNd1sXa7bJf4oQg6iKt0vMl3ZrEn9WcYh8UpD2xGs5BjA+1Fq7Ow4",
  "Zk3Lp9Qa1w==",
];
const PEM = ["-----BEGIN PRIVATE KEY-----", ...LINES, "-----END PRIVATE KEY-----"].join("\n");
const JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhbm4iLCJpYXQiOjE3OTl9.k3Vq9Xw1Lm7Tz0cu8Hk2RwPy5eNd1sXa7bJf4oQg6iK";
const base64 = (text) => Buffer.from(text).toString("base64");

const SPELLINGS = {
  plain: (value) => value,
  json: (value) => JSON.stringify(value).slice(1, -1),
  "json twice": (value) => JSON.stringify(JSON.stringify(value).slice(1, -1)).slice(1, -1),
  "ASCII json": (value) =>
    SPELLINGS.json(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  url: encodeURIComponent,
  "url twice": (value) => encodeURIComponent(encodeURIComponent(value)),
  form: (value) => new URLSearchParams({ v: value }).toString().slice(2),
  html: (value) => value.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`),
  decomposed: (value) => value.normalize("NFD"),
  inspect: (value) => inspect(value).slice(1, -1),
  "a file's bytes": (value) => Buffer.from(value).toString("latin1"),
  base64,
  hex: (value) => Buffer.from(value).toString("hex"),
};

const secrets = fc
  .string({ unit: fc.constantFrom(..."aZq7 \n\"'`\\/+&%#<$.*(ñ密🔑"), maxLength: 90 })
  .map((middle) => `K9x${middle}w2Z`);

test("any secret is masked whole in each spelling, in text and in files", () => {
  fc.assert(
    fc.property(secrets, (value) => {
      const mask = new Mask({ API_SECRET: value }).forCode();
      for (const [name, spell] of Object.entries(SPELLINGS))
        expect(mask.text(`<${spell(value)}>`), name).toBe("<[API_SECRET]>");
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("a secret inside a longer base64 text cannot be decoded from it, at any alignment", () => {
  fc.assert(
    fc.property(
      secrets,
      fc.string({ maxLength: 8 }),
      fc.constantFrom("base64", "base64url"),
      (value, user, alphabet) => {
        const masked = new Mask({ PASSWORD: value }).text(Buffer.from(`${user}:${value}!`).toString(alphabet));
        const [before, after] = masked.split("[PASSWORD]");
        expect([before.length <= Math.ceil(((user.length + 1) * 4) / 3), after.length <= 4]).toEqual([true, true]);
      },
    ),
    { seed: 2, numRuns: 100 },
  );
});

test.each([
  ["console.log", inspect({ config: { key: PEM } })],
  ["a log with a prefix on each line", PEM.replace(/^/gm, "12:00 web | ")],
  ["one line alone", `bad key: ${LINES[1]}`],
  ["a service account's JSON", JSON.stringify({ private_key: PEM })],
])("no line of a key is left by %s, however the key was given", (_, printed) => {
  for (const given of [PEM, PEM.replaceAll("\n", "\\n"), JSON.stringify({ type: "account", private_key: PEM })]) {
    const masked = new Mask({ SIGNING: given }).forCode().text(printed);
    expect(LINES.filter((line) => masked.includes(line.slice(0, 10)))).toEqual([]);
  }
});

test("a long token is masked where it is cut short or wrapped, but another key's header stays in code", () => {
  const mask = new Mask({ TOKEN: JWT, KEY: PEM });
  expect(mask.text(`saw "${JWT.slice(0, 70)}…" and …${JWT.slice(-25)}`)).toBe('saw "[TOKEN]…" and …[TOKEN]');
  expect(mask.text(base64(JWT).replace(/.{76}/g, "$&\n"))).toBe("[TOKEN]\n[TOKEN]");
  const code = `key.startsWith("-----BEGIN PRIVATE KEY-----\\n${LINES[0].slice(0, 36)}")`;
  expect(mask.forCode().text(code)).toBe(code);
});

test.each([
  ["DB_PASSWORD", "SunFlowerQz"],
  ["ADMIN_PASSCODE", "48151623"],
  ["DOOR_PIN", "902741"],
  ["adminPw", "Contraseña-2027!"],
  ["PGPASSWORD", "john.smith"],
  ["WALLET_PASSPHRASE", "open sesame"],
])("%s=%s is masked, though it looks like a word or a number", (name, value) => {
  const mask = new Mask({ [name]: value });
  expect([mask.forCode().text(`x = "${value}"; \\n${value}`), mask.tooOrdinary]).toEqual([
    `x = "[${name}]"; \\n[${name}]`,
    [],
  ]);
});

test("a number is not masked inside a longer one or a hash", () => {
  const code = "1481516239 0.902741 sha256:ab902741cd";
  expect(new Mask({ A_PIN: "48151623", B_PIN: "902741" }).text(code)).toBe(code);
});

test("a secret that ordinary text is full of is named, and masked only beside its name", () => {
  const mask = new Mask({ DB_PASSWORD: "postgres", SHOP_PASSWORD: "sunflower", PIN: "4821", SEED_PASS: "password123" });
  const code = "postgres sunflower 4821 password123 DB_PASSWORD=postgres";
  expect([mask.text(code), mask.tooOrdinary]).toEqual([code, ["DB_PASSWORD", "SHOP_PASSWORD", "PIN", "SEED_PASS"]]);
  expect(mask.text("{ SHOP_PASSWORD: 'sunflower' } PIN=4821")).toBe("{ SHOP_PASSWORD: '[SHOP_PASSWORD]' } PIN=[PIN]");
});

test("ordinary settings are neither masked nor named, and a region only outside files", () => {
  const ordinary = {
    NAME: "Due Back",
    SITE: "https://example.com",
    TOKEN_TTL: "604800",
    MAX_TOKENS: "128000",
    BYPASS: "always",
    USE_AUTH: "true",
    ANTHROPIC_MODEL: "claude-opus-5-6",
  };
  const mask = new Mask({ ...ordinary, REGION: "eu-west-1" });
  const all = Object.values(ordinary).join();
  expect([mask.text(all), mask.tooOrdinary]).toEqual([all, []]);
  expect([mask.text("eu-west-1"), mask.forCode().text("eu-west-1")]).toEqual(["[REGION]", "eu-west-1"]);
});

test.each([
  "mongodb://ann:p%40ss-W0rd@one:27017,two:27017/shop",
  "Server=db;User Id=ann;Password=p@ss-W0rd;",
  "host=db user=ann password='p@ss-W0rd'",
  "ann:p@ss-W0rd@tcp(db:3306)/shop",
])("the password in %s is masked on its own", (address) => {
  expect(new Mask({ STORE: address }).forCode().text("denied: p@ss-W0rd")).toBe("denied: [STORE]");
});

test("the tokens in a browser's storage are masked, and the app's own content is not", () => {
  const content = { id: "3f2b8c1e-77aa-4d10-9c55-0a1b2c3d4e5f", email: "ann@example.com", route: "/settings/billing" };
  const mask = new Mask()
    .add(secretsInData("A", "sb-auth", JSON.stringify({ access_token: JWT, token_type: "bearer", user: content })))
    .add(secretsInData("B", "persist:root", JSON.stringify({ auth: JSON.stringify({ refreshToken: "r7Kq-2mZ" }) })))
    .add(secretsInData("C", "x", '"9f8e7d6c5b4a39281706f5e4"'))
    .add(secretsInCookie("D", "sid", "s%3AaB3dE5.fG7"))
    .add(secretsInUrl("http://localhost/?page=2&access_token=t0k%2Fen-1"));
  expect(mask.text(`${JWT} r7Kq-2mZ 9f8e7d6c5b4a39281706f5e4 s:aB3dE5.fG7 t0k/en-1`)).toBe(
    "[A] [B] [C] [D] [URL_TOKEN_access_token]",
  );
  expect(mask.text(`${Object.values(content)} bearer`)).toBe(`${Object.values(content)} bearer`);
});

test("what a login stores and the app shows, such as the user's address, stays readable", () => {
  const shown = {
    user: "ann.smith@example.com",
    zone: "America/Los_Angeles",
    access: "read-only",
    lastRefresh: "2027-01-31T07:00:00Z",
  };
  const secrets = Object.entries(shown).flatMap(([key, value]) => secretsInCookie("A", key, encodeURIComponent(value)));
  expect([...secrets, ...secretsInData("B", "state", JSON.stringify(shown))]).toEqual([]);
});

test("in JSON, numbers, pictures and signed thinking stay as they are", () => {
  const kept = [
    { type: "thinking", thinking: "Try 48151623.", signature: "c2ln48151623" },
    { type: "redacted_thinking", data: "ab48151623cd" },
    { type: "image", source: { type: "base64", data: "ab48151623cd" } },
    { count: 48151623 },
  ];
  const said = [...kept, { type: "text", text: "48151623" }, { thinking: "48151623", key: JWT }];
  expect(JSON.parse(new Mask({ PIN: "48151623", TOKEN: JWT }).json(JSON.stringify(said)))).toEqual([
    ...kept,
    { type: "text", text: "[PIN]" },
    { thinking: "[PIN]", key: "[TOKEN]" },
  ]);
});

test("a mask for files also knows the secrets that are added after it was made", () => {
  const mask = new Mask();
  const forCode = mask.forCode();
  mask.addKeys("key", ["late-arrival", "short"]);
  expect(forCode.text("late-arrival short")).toBe("[key] short");
});

test("a file that already held one secret keeps it, and gains no other", () => {
  const mask = new Mask({ MAPS_KEY: "SunFlowerQz", TOKEN: JWT });
  expect(mask.text(`SunFlowerQz ${JWT}`, "key = SunFlowerQz")).toBe("SunFlowerQz [TOKEN]");
});
