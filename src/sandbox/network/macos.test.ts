// No Mac runs these. They read the generated profile, and use the proxy that it leaves open.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { hostServer } from "../../../test/support/network.ts";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { seatbelt } from "../seatbelt.ts";
import { Filter } from "./filter.ts";
import { Outside } from "./outside.ts";
import { HostRule } from "./rule.ts";
import { openSharedNetwork } from "./shared-network.ts";

async function networkAllowing(...hosts) {
  const network = await openSharedNetwork(new Filter(new Outside(new HostRule(hosts, []), {}), "agent"));
  onTestFinished(() => network.close());
  return network;
}

/** The profile's rules about IP, on a Mac whose netstat runs this script. */
async function ipRules(network, netstat) {
  const folder = temporaryFolder();
  writeFiles(folder, { netstat: `#!/bin/sh\n${netstat}` });
  chmodSync(join(folder, "netstat"), 0o755);
  const rewrite = await seatbelt({ readable: [], links: [], hidden: [] }, [], folder)({ home: folder, network });
  const { argv, cleanUp } = rewrite({ argv: ["true"], cwd: folder, env: {} });
  cleanUp();
  const profile = argv[argv.indexOf("/usr/bin/sandbox-exec") + 2];
  expect(profile).toContain("(deny default");
  return profile.split("\n").filter((line) => /^\(\w+ network/.test(line) && !line.includes("unix-socket"));
}

test("the profile opens loopback alone, less the ports of other programs", async () => {
  const network = await networkAllowing("localhost:6379", "api.example.test:5432");
  await Promise.all([network.admit(50001), network.publish(20001)]);
  const proxy = new URL(network.environment.HTTPS_PROXY).port;
  const table = `Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  192.0.2.7.52000        192.0.2.9.443          ESTABLISHED
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp46      0      0  *.8080                 *.*                    LISTEN
${[6379, 50001, 20001, proxy].map((port) => `tcp4       0      0  127.0.0.1.${port}        *.*      LISTEN`).join("\n")}`;
  expect(await ipRules(network, `echo '${table}'`)).toEqual([
    '(allow network-bind network-inbound (local ip "*:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    '(deny network-outbound (remote ip "localhost:5432"))',
    '(deny network-outbound (remote ip "localhost:8080"))',
  ]);
});

test("a process with no network gets no rule, and none starts if the machine's ports cannot be listed", async () => {
  expect(await ipRules(undefined, "exit 1")).toEqual([]);
  await expect(ipRules(await networkAllowing(), "exit 1")).rejects.toThrow("netstat");
});

test("the proxy applies the same rule as on Linux", async () => {
  const [allowed, other] = [await hostServer(), await hostServer()];
  const network = await networkAllowing(`localhost:${allowed.port}`);
  const env = { PATH: process.env.PATH, ...network.environment };
  const { stdout } = await execa("curl", ["-qs", "--noproxy", "", allowed.url, other.url], { env, extendEnv: false });
  expect(stdout).toMatch(/^helloWhetstone's sandbox refused/);
  expect([other.visits, await network.takeRefused()]).toEqual([[], [`localhost:${other.port}`]]);
});
