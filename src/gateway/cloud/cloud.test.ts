import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { beginFrames, CLOUD_AT, chunk, exception, SECRETS } from "../../../test/support/clouds.ts";
import { gatewayTo, KEY, listen, post, whole } from "../../../test/support/gateway.ts";
import { opening, words } from "../../../test/support/wire-events.ts";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { openUpstream } from "../upstream.ts";
import { withPings } from "./pings.ts";
import { chosenCloud } from "./provider.ts";

const on = (cloud, answer, env = SECRETS) =>
  gatewayTo(answer, { env: (port) => ({ HOME: temporaryFolder(), ...CLOUD_AT[cloud](port), ...env }) });
const MILLION = whole({ input_tokens: 1e6, output_tokens: 0 });
const STREAMED = { body: '{"model":"claude-opus-5-6","stream":true}' };

test.each([
  ["bedrock", { AWS_REGION: "us-west-2" }, "claude-opus-5-6", "/model/us.anthropic.claude-opus-5-6/invoke", 4.4],
  ["bedrock", { AWS_REGION: "sa-east-1" }, "claude-sonnet-5-6", "/model/global.anthropic.claude-sonnet-5-6/invoke", 2],
  ["bedrock", {}, "claude-haiku-4-5-20251001", "/model/eu.anthropic.claude-haiku-4-5-20251001-v1:0/invoke", 1.1],
  ["bedrock", {}, "global.anthropic.claude-opus-5-6", "/model/global.anthropic.claude-opus-5-6/invoke", 4],
  [
    "vertex",
    {},
    "claude-haiku-4-5-20251001",
    "/global/publishers/anthropic/models/claude-haiku-4-5@20251001:rawPredict",
    1,
  ],
  [
    "vertex",
    { CLOUD_ML_REGION: "eu" },
    "claude-opus-5-6",
    "/eu/publishers/anthropic/models/claude-opus-5-6:rawPredict",
    4.4,
  ],
])("on %s with %j, %s goes to %s at %d dollars a million", async (cloud, env, model, path, dollars) => {
  const { pass, received, spent } = await on(cloud, MILLION, { ...SECRETS, ...env });
  expect((await post(pass, { model, path: "/v1/messages?beta=true" })).status).toBe(200);
  expect(received[0].url.slice(-path.length)).toBe(path);
  expect(spent).toMatchObject([{ usd: expect.closeTo(dollars, 8), estimated: false }]);
  expect(JSON.stringify(received)).not.toMatch(new RegExp(`${KEY}|whetstone-app|${SECRETS.AWS_SECRET_ACCESS_KEY}`));
});

test.each(["bedrock", "vertex"])("on %s a model's name cannot lead the credentials to another path", async (cloud) => {
  const { pass, received } = await on(cloud, MILLION);
  await post(pass, { model: "x/../../../other?a=#" });
  expect(received[0].url).toMatch(/\/models?\/x%2F\.\.%2F\.\.%2F\.\.%2Fother%3Fa=%23[/:](invoke|rawPredict)$/);
});

test.each([
  ["bedrock", "bedrock-2023-05-31"],
  ["vertex", "vertex-2023-10-16"],
])("%s is told the version of the API that the caller speaks", async (cloud, old) => {
  const { pass, received } = await on(cloud, MILLION);
  for (const version of ["2023-06-01", "2026-10-21"]) await post(pass, { headers: { "anthropic-version": version } });
  expect(received.map(({ body }) => JSON.parse(body).anthropic_version)).toEqual([old, "2026-10-21"]);
});

test.each(["bedrock", "vertex"])("on %s a redirect is not followed", async (cloud) => {
  const { pass, received } = await on(cloud, (_, response) => response.writeHead(307, { location: "/moved" }).end());
  await post(pass);
  expect([received.length, pass.failure.status]).toEqual([1, 307]);
});

test.each([
  ["bedrock", 403, (message) => ({ message }), "Renew your AWS credentials"],
  ["vertex", 401, (message) => [{ error: { code: 401, message } }], "gcloud auth"],
])("an error of %s loses the credentials that it quotes, and gains advice", async (cloud, status, shaped, advice) => {
  const { pass } = await on(cloud, ({ headers }, response) =>
    response
      .writeHead(status)
      .end(JSON.stringify(shaped(`Bad: ${headers.authorization} ${headers["x-amz-security-token"]}`))),
  );
  const said = (await (await post(pass)).text()) + pass.failure.message;
  for (const secret of Object.values(SECRETS)) expect(said).not.toContain(secret);
  expect(pass.failure).toMatchObject({ status, message: expect.stringMatching(/^Bad: .*\[key\]/) });
  expect(pass.failure.advice).toContain(advice);
});

test.each([
  ["throttlingException", "Slow down", { status: 429, message: "Slow down" }],
  ["serviceUnavailableException", "Later", { status: 503 }],
  ["validationException", "Input is too long.", { status: 400, message: "prompt is too long: Input is too long." }],
])("Bedrock's %s in mid-stream gets its status, and what came before is paid for", async (type, message, failure) => {
  const frames = [...[...opening(), words("x".repeat(400))].map(chunk), exception(type, message)];
  const { pass, tokens } = await on("bedrock", (_, response) => beginFrames(response).end(Buffer.concat(frames)));
  await (await post(pass, STREAMED)).text();
  expect(pass.failure).toMatchObject({ kind: "http", requestId: "aws-1", ...failure });
  expect([tokens("input"), tokens("output")]).toEqual([100, 100]);
});

test("a stream from Bedrock that breaks off does not pass for a whole one", async () => {
  const { pass } = await on("bedrock", (_, response) =>
    beginFrames(response).write(chunk(opening()[0]), () => response.destroy()),
  );
  await post(pass, STREAMED)
    .then((reply) => reply.text())
    .catch(() => {});
  expect(pass).toMatchObject({ replies: 0, failure: { kind: "cut" } });
});

test("a silent stream gets pings, and loses no event", async () => {
  let goOn = () => {};
  async function* events() {
    yield "first";
    await new Promise((resolve) => {
      goOn = resolve;
    });
    yield "last";
  }
  const heard = [];
  for await (const piece of withPings(events(), 1)) if (heard.push(String(piece).slice(0, 11)) === 3) goOn();
  expect(heard).toEqual(["first", "event: ping", "event: ping", "last"]);
});

test("once a cloud refuses a role's betas, the roles do without", async () => {
  const { gateway, received } = await on("bedrock", (request, response) =>
    request.headers["anthropic-beta"]
      ? response.writeHead(400).end('{"message":"invalid beta flag"}')
      : MILLION(request, response),
  );
  const role = gateway.admit("generator", () => undefined);
  for (const _ of [1, 2]) await post(role, { headers: { "anthropic-beta": "claude-code-20250219,effort-2025-11-24" } });
  const betas = received.map(({ body }) => JSON.parse(body).anthropic_beta);
  expect(betas).toEqual([["effort-2025-11-24", "fine-grained-tool-streaming-2025-05-14"], undefined, undefined]);
  expect(role).toMatchObject({ replies: 2, failures: 0 });
});

test("Bedrock takes an API key, or a profile whose file is read again when it changes", async () => {
  const keyed = await on("bedrock", MILLION, { AWS_BEARER_TOKEN_BEDROCK: "dummy-bedrock-key" });
  await post(keyed.pass);
  expect(keyed.received[0].headers.authorization).toBe("Bearer dummy-bedrock-key");

  const HOME = temporaryFolder();
  const { pass, received } = await on("bedrock", MILLION, { HOME, AWS_PROFILE: "night" });
  expect([(await post(pass)).status, received]).toEqual([401, []]);
  expect(pass.failure.message).toMatch(/^signing in to AWS failed: .*night/);
  for (const id of ["DUMMYFIRST", "DUMMYSECOND"]) {
    writeFiles(HOME, { ".aws/credentials": `[night]\naws_access_key_id=${id}\naws_secret_access_key=dummy\n` });
    await post(pass);
    expect(received.at(-1).headers.authorization).toMatch(new RegExp(`Credential=${id}/\\d+/eu-west-1/bedrock/`));
  }
});

test("Google's token is renewed from a file: an outage of that is retried, and a refusal is the user's to mend", async () => {
  let answer = [503, {}];
  const tokens = createServer((_, response) =>
    response.writeHead(answer[0], { "content-type": "application/json" }).end(JSON.stringify(answer[1])),
  );
  const token_url = `http://127.0.0.1:${await listen(tokens)}/token`;
  const file = {
    type: "external_account_authorized_user",
    token_url,
    client_id: "a",
    client_secret: "b",
    refresh_token: "c",
  };
  const folder = temporaryFolder();
  writeFiles(folder, { "key.json": `\uFEFF${JSON.stringify(file)}\r\n` });
  const { pass, received } = await on("vertex", MILLION, { GOOGLE_APPLICATION_CREDENTIALS: join(folder, "key.json") });
  await post(pass);
  expect(pass.failure.kind).toBe("unreachable");
  answer = [400, { error: "invalid_grant" }];
  await post(pass);
  expect(pass.failure).toMatchObject({ status: 401, message: expect.stringContaining("invalid_grant") });
  answer = [200, { access_token: "dummy-renewed", expires_in: 3600 }];
  await post(pass);
  expect(received.map(({ headers }) => headers.authorization)).toEqual(["Bearer dummy-renewed"]);
});

test.each([
  ["bedrock", {}, "There are no AWS credentials"],
  ["bedrock", { AWS_ACCESS_KEY_ID: "DUMMY" }, "Set both"],
  ["bedrock", { ...SECRETS, AWS_REGION: "" }, "Set AWS_REGION"],
  ["bedrock", { ...SECRETS, AWS_REGION: "US East/1" }, "Set AWS_REGION"],
  ["bedrock", { ...SECRETS, ANTHROPIC_BEDROCK_BASE_URL: "nowhere" }, "ANTHROPIC_BEDROCK_BASE_URL must be a URL"],
  ["vertex", {}, "There are no Google Cloud credentials"],
  ["vertex", { GOOGLE_APPLICATION_CREDENTIALS: "gone.json" }, "does not exist"],
  ["vertex", { GOOGLE_APPLICATION_CREDENTIALS: import.meta.filename }, "is not a file of Google Cloud credentials"],
  ["vertex", { GOOGLE_APPLICATION_CREDENTIALS: import.meta.dirname }, "cannot be read"],
  ["vertex", { ...SECRETS, ANTHROPIC_VERTEX_PROJECT_ID: " " }, "Set ANTHROPIC_VERTEX_PROJECT_ID"],
  ["vertex", { WHETSTONE_PROVIDER: "azure" }, "must be anthropic, bedrock or vertex"],
])("%s with a setting missing or wrong is refused before any SDK is loaded (%#)", (cloud, env, message) => {
  expect(() => openUpstream({ HOME: temporaryFolder(), ...CLOUD_AT[cloud](0), ...env })).toThrow(message);
});

test("Claude Code's switch chooses a cloud only where there is no key", () => {
  const choices = [{}, { ANTHROPIC_API_KEY: KEY }, { WHETSTONE_PROVIDER: "anthropic" }];
  const chosen = choices.map((env) => chosenCloud({ CLAUDE_CODE_USE_BEDROCK: "1", ...env }));
  expect(chosen).toEqual(["bedrock", undefined, undefined]);
});
