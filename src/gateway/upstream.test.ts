import { expect, test } from "vitest";
import { gatewayTo, KEY, post, whole } from "../../test/support/gateway.ts";
import { privateAuthority, tunnellingProxy } from "../../test/support/tls-and-proxy.ts";
import { UsageError } from "../domain/util/errors.ts";
import { openUpstream } from "./upstream.ts";

test.each(["/team/anthropic", "/team/anthropic/"])("a base URL keeps its path, %s", async (path) => {
  const env = (port) => ({ ANTHROPIC_BASE_URL: ` http://127.0.0.1:${port}${path}?tenant=a ` });
  const { pass, received } = await gatewayTo(whole(), { env });
  await post(pass, { path: "/v1/messages?beta=true" });
  expect(received[0].url).toBe("/team/anthropic/v1/messages?beta=true&tenant=a");
});

test("a key in the base URL's query is removed from errors", async () => {
  const env = (port) => ({ ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}?code=dummy-query-secret` });
  const { pass } = await gatewayTo(({ url }, response) => response.writeHead(404).end(`No ${url}`), { env });
  await post(pass);
  expect(pass.failure.message).toBe("No /v1/messages?code=[key]");
});

test("a token and custom headers go upstream, and are removed from errors", async () => {
  const env = () => ({
    ANTHROPIC_API_KEY: "",
    ANTHROPIC_AUTH_TOKEN: "dummy-bearer-token\n",
    ANTHROPIC_CUSTOM_HEADERS: "X-Team: a: b\r\n\r\nX-Gate-Key:dummy-gate-secret\nanthropic-beta: own\n",
  });
  const echo = ({ headers }, response) =>
    response.writeHead(403).end(`${headers.authorization} ${headers["x-gate-key"]}`);
  const { pass, received } = await gatewayTo(echo, { env });
  await post(pass, { headers: { "anthropic-beta": "agent" } });
  expect(received[0].headers).toMatchObject({
    authorization: "Bearer dummy-bearer-token",
    "x-team": "a: b",
    "x-gate-key": "dummy-gate-secret",
    "anthropic-beta": "agent,own",
  });
  expect(received[0].headers).not.toHaveProperty("x-api-key");
  expect(pass.failure.message).toBe("Bearer [key] [key]");
});

test.each([
  ["ANTHROPIC_API_KEY", ""],
  ["ANTHROPIC_API_KEY", "pasted…secret"],
  ["ANTHROPIC_BASE_URL", "127.0.0.1:1"],
  ["ANTHROPIC_BASE_URL", "https://me:secret@127.0.0.1:1"],
  ["ANTHROPIC_CUSTOM_HEADERS", "a secret with no name"],
  ["NODE_EXTRA_CA_CERTS", "/no/such/file.pem"],
  ["HTTPS_PROXY", "http://secret:["],
])("a bad %s is named before any request, and not quoted", (name, value) => {
  const open = () => openUpstream({ ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: "https://0.0.0.0:1", [name]: value });
  expect(open).toThrow(UsageError);
  expect(open).toThrow(name);
  expect(open).not.toThrow("secret");
});

test("a private authority is trusted only when it is named", async () => {
  const { cert, serve } = privateAuthority();
  for (const name of ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "UNRELATED"]) {
    const env = (port) => ({ ANTHROPIC_BASE_URL: `https://127.0.0.1:${port}`, [name]: cert });
    const { pass, received } = await gatewayTo(whole(), { serve, env });
    await post(pass);
    const isTrusted = name !== "UNRELATED";
    expect(received).toHaveLength(isTrusted ? 1 : 0);
    expect(pass.failure).toEqual(
      isTrusted ? undefined : { kind: "unreachable", message: expect.stringMatching(/certificate/) },
    );
  }
});

test("HTTPS_PROXY carries requests in a tunnel, except to loopback and NO_PROXY", async () => {
  const { cert, serve } = privateAuthority();
  const { port: proxy, tunnels } = await tunnellingProxy();
  // 0.0.0.0 reaches the test's own server, and is not taken for loopback.
  const tunnelsAfter = async (host, more = {}) => {
    const env = (port) => ({
      ANTHROPIC_BASE_URL: `https://${host}:${port}`,
      HTTPS_PROXY: `me:word@127.0.0.1:${proxy}`,
      NODE_EXTRA_CA_CERTS: cert,
      ...more,
    });
    const { pass } = await gatewayTo(whole(), { serve, env });
    await post(pass);
    expect(pass).toMatchObject({ replies: 1, failure: undefined });
    return tunnels.length;
  };
  expect(await tunnelsAfter("127.0.0.1")).toBe(0);
  expect(await tunnelsAfter("0.0.0.0", { NO_PROXY: "0.0.0.0" })).toBe(0);
  expect(await tunnelsAfter("0.0.0.0")).toBe(1);
  expect(tunnels[0]["proxy-authorization"]).toBe(`Basic ${btoa("me:word")}`);
  expect(JSON.stringify(tunnels)).not.toContain(KEY);
});
