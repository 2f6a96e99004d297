import fc from "fast-check";
import { expect, test } from "vitest";
import { hostServer } from "../../../test/support/network.ts";
import { formatHost, parseHost } from "../../domain/settings/hosts.ts";
import { Filter } from "./filter.ts";
import { HostRefused, MOST_REFUSALS, Outside } from "./outside.ts";
import { HostRule } from "./rule.ts";
import { userProxyFor } from "./user-proxy.ts";

test.each([
  [" API.Example.test. ", { name: "api.example.test" }],
  ["bücher.test:8443", { name: "xn--bcher-kva.test", port: 8443 }],
  ["db_1:80", { name: "db_1", port: 80 }],
  ["[2001:DB8:0::1]:443", { name: "2001:db8::1", port: 443 }],
  ...["localhost", "127.0.0.1", "127.1", "[::1]", "0x7f000001"].map((name) => [
    `${name}:5432`,
    { name: "localhost", port: 5432 },
  ]),
  ...[
    "",
    "*",
    "*.a.test",
    ".a.test",
    "https://a.test",
    "a.test/path",
    "me@a.test",
    "a.test:0",
    "a.test:65536",
    "a,b",
    "a b",
    "a;b",
    "::1",
  ].map((text) => [text, undefined]),
])("%j is read as %j", (text, host) => {
  expect(parseHost(text)).toEqual(host);
});

test("whatever is read as a host is written so that it reads the same, and is safe in a command", () => {
  const texts = fc.oneof(
    fc.string(),
    fc.domain(),
    fc.ipV4Extended(),
    fc.ipV6().map((address) => `[${address}]`),
  );
  fc.assert(
    fc.property(texts, fc.constantFrom("", ":1", ":443"), (name, port) => {
      const host = parseHost(name + port);
      if (!host) return;
      expect(parseHost(formatHost(host))).toEqual(host);
      expect(formatHost(host)).toMatch(/^[\w.:[\]-]+$/);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a host matches by its whole name and its port, and font hosts are for pages", () => {
  const rule = new HostRule(["any.test", "one.test:5432"], ["https://mirror.test:8443/npm/"]);
  const grantOf = (text, options) => rule.grantFor(parseHost(text), options);
  for (const text of ["any.test:1", "one.test:5432", "mirror.test:8443"]) expect(grantOf(text)).toBe("user");
  for (const text of ["registry.npmjs.org:443", "files.pythonhosted.org:443"]) expect(grantOf(text)).toBe("registry");
  const refused = [
    "a.any.test:1",
    "many.test:1",
    "one.test:443",
    "mirror.test:443",
    "pypi.org:22",
    "pypi.org.other.test:443",
  ];
  for (const text of [...refused, "fonts.gstatic.com:443"]) expect(grantOf(text), text).toBeUndefined();
  expect(grantOf("fonts.gstatic.com:443", { isPage: true })).toBe("fonts");
});

test("only a name that the user gave may lead to this machine", async () => {
  const { port } = await hostServer();
  for (const [address, family] of [
    ["127.0.0.1", 4],
    ["::ffff:127.0.0.1", 6],
  ]) {
    const outside = new Outside(new HostRule([], []), {}, async () => [{ address, family }]);
    for (const grant of ["registry", "fonts"])
      await expect(outside.connect({ name: "a.test", port }, grant)).rejects.toThrow(HostRefused);
    const socket = await outside.connect({ name: "a.test", port }, "user");
    expect(socket.remotePort).toBe(port);
    socket.destroy();
  }
});

test("what a browser asks for by itself is not allowed, and not listed as something to allow", () => {
  const filter = new Filter(new Outside(new HostRule([], []), {}), "agent");
  const hosts = ["update.googleapis.com", "redirector.gvt1.com", "maps.googleapis.com"].map((name) => ({
    name,
    port: 443,
  }));
  for (const host of hosts) filter.refuse(host);
  expect([hosts.some((host) => filter.allows(host)), filter.takeRefused()]).toEqual([
    false,
    ["maps.googleapis.com:443"],
  ]);
});

test("a program that asks for hosts without end fills no list", () => {
  const filter = new Filter(new Outside(new HostRule([], []), {}), "app");
  for (let number = 0; number < 1000; number++) filter.refuse({ name: `${number >> 1}.test` });
  expect([filter.outside.refused.length, filter.takeRefused().length]).toEqual([MOST_REFUSALS, MOST_REFUSALS]);
});

test.each([
  ["a.test:443", "", "secure.test"],
  ["a.test:80", "", "plain.test"],
  ["localhost:80", "", undefined],
  ["a.test:443", "*", undefined],
  ["b.a.test:443", "other.test, .a.test", undefined],
  ["a.test:443", "*.a.test", undefined],
  ["ba.test:443", "a.test", "secure.test"],
  ["a.test:443", "a.test:80", "secure.test"],
  ["192.0.2.7:443", "2001:db8::/32,192.0.2.0/24", undefined],
  ["[2001:db8::7]:443", "2001:db8::7", undefined],
])("%s with NO_PROXY=%j goes through %s", (text, NO_PROXY, proxy) => {
  const [host, user] = [
    parseHost(text),
    { https_proxy: "secure.test:3128", HTTP_PROXY: "http://plain.test", NO_PROXY },
  ];
  expect(userProxyFor(host, host.port === 443, user)?.hostname).toBe(proxy);
});
