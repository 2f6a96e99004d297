import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../../test/support/gateway.ts";
import { hostServer } from "../../../test/support/network.ts";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { finish, openSandbox } from "../sandbox.ts";

async function sandboxWith({ allowHosts = [], env = {}, files = {}, enabled = true } = {}) {
  const root = temporaryFolder();
  writeFiles(root, files);
  const userEnvironment = { PATH: process.env.PATH, HOME: root, ...env };
  const sandbox = await openSandbox({ enabled, userEnvironment, secret: [], allowHosts });
  async function open() {
    const [network, home] = [await sandbox.openNetwork("agent"), join(root, "own")];
    onTestFinished(() => network.close());
    const starter = await sandbox.confine({ home, network });
    const start = (argv) => {
      const confined = starter(argv, { cwd: home });
      onTestFinished(() => confined.stop());
      return confined;
    };
    const run = async (...argv) => (await finish(start(argv), 60)).log;
    return {
      network,
      shell: (script) => run("bash", "-c", script),
      node: (script) => run("node", "--input-type=module", "-e", script),
      serve: (script) => once(start(["node", "-e", script]).child.stdout, "data"),
    };
  }
  return { sandbox, open, ...(await open()) };
}

const fetching = (...urls) =>
  `for (const url of ${JSON.stringify(urls)})
    console.log(await fetch(url).then((response) => response.text(), ({ cause }) => cause.code));`;

/** Stands for a company's proxy, and leads every host to one of the test's servers. */
async function companyProxy(port) {
  const asked = [];
  const note = ({ method, url, headers }) =>
    asked.push(`${method} ${url} ${headers["proxy-authorization"] ?? ""}`.trim());
  const server = createHttpServer((request, response) =>
    response.end(`proxied ${note(request) && request.headers.host}`),
  );
  server.on("connect", (request, client) => {
    note(request);
    const onward = connect(port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    for (const socket of [client, onward]) socket.on("error", () => {});
    client.pipe(onward).pipe(client);
  });
  return { asked, address: `127.0.0.1:${await listen(server)}` };
}

test("a server on the machine is refused, with a proxy or without, and each refusal is noted", async () => {
  const [first, second, third] = [await hostServer(), await hostServer(), await hostServer()];
  const { sandbox, network, shell, node } = await sandboxWith({ allowHosts: [`localhost:${third.port}`] });
  expect(await node(fetching(first.url, third.url, `http://[::1]:${third.port}`))).toBe("ECONNREFUSED\nhello\nhello");
  expect(await shell(`curl -s --noproxy '' ${second.url}`)).toContain(`--allow-host localhost:${second.port}`);
  expect(await shell(`curl -sS --noproxy '' --proxytunnel ${second.url}`)).toContain("403");
  expect([first.visits, second.visits]).toEqual([[], []]);
  const hosts = [`localhost:${first.port}`, `localhost:${second.port}`];
  expect((await network.takeRefused()).toSorted()).toEqual(hosts.toSorted());
  expect(sandbox.outside.refused).toEqual(expect.arrayContaining(hosts.map((host) => ({ host, by: "agent" }))));
  expect(await network.takeRefused()).toEqual([]);
});

test("an allowed address needs no name, and its other ports stay closed", async () => {
  const [allowed, other] = [await hostServer("127.0.0.2"), await hostServer("127.0.0.2")];
  const { network, node } = await sandboxWith({ allowHosts: [`127.0.0.2:${allowed.port}`] });
  expect(await node(fetching(other.url, allowed.url))).toBe("ECONNREFUSED\nhello");
  expect(await network.takeRefused()).toEqual([`127.0.0.2:${other.port}`]);
});

test("a wait for a port on which nothing listens anywhere is no refusal", async () => {
  const unused = await hostServer();
  await unused.close();
  const { network, node } = await sandboxWith();
  expect([await node(fetching(unused.url)), await network.takeRefused()]).toEqual(["ECONNREFUSED", []]);
});

test("a raw TCP client hears a server that speaks first, and its answer after the client has finished sending", async () => {
  const server = createServer({ allowHalfOpen: true }, async (socket) => {
    let heard = 0;
    socket.write("greeting ");
    socket.on("data", ({ length }) => (heard += length)).on("end", () => socket.end(String(heard)));
  });
  await once(server.listen(0, "::1"), "listening");
  onTestFinished(() => void server.close());
  const { node } = await sandboxWith({ allowHosts: ["127.0.0.1"] });
  const client = `(await import("node:net")).connect(${server.address().port}).end(Buffer.alloc(5e6)).pipe(process.stdout)`;
  expect(await node(client)).toBe("greeting 5000000");
});

test("an allowed name works with and without the proxy variables, through the user's proxy, whose login stays outside", async () => {
  const server = await hostServer();
  const proxy = await companyProxy(server.port);
  const { network, shell, node } = await sandboxWith({
    allowHosts: ["API.example.test.", "db.example.test:7001"],
    env: { HTTP_PROXY: `http://me:SECRET%21@${proxy.address}` },
  });
  const allowed = ["http://api.example.test/", "http://db.example.test:7001/"];
  const others = [
    "http://db.example.test:7002/",
    "http://sub.api.example.test/",
    "http://api.example.test.other.test/",
  ];
  expect(await node(fetching(...allowed, ...others))).toBe("hello\nhello\nECONNREFUSED\nENOTFOUND\nENOTFOUND");
  expect(await shell("curl -s -H 'Host: other.test' http://api.example.test/x")).toBe("proxied api.example.test");
  expect(await shell("curl -s http://xapi.example.test/; env")).not.toMatch(/proxied|SECRET/);
  const login = `Basic ${btoa("me:SECRET!")}`;
  expect(proxy.asked).toEqual([
    `CONNECT api.example.test:80 ${login}`,
    `CONNECT db.example.test:7001 ${login}`,
    `GET http://api.example.test/x ${login}`,
  ]);
  expect((await network.takeRefused()).toSorted()).toEqual([
    "api.example.test.other.test",
    "db.example.test:7002",
    "sub.api.example.test",
    "xapi.example.test:80",
  ]);
});

test("the mirrors and the proxy in the user's npm and pip files are used", async () => {
  const [npm, scoped, extra] = [await hostServer(), await hostServer(), await hostServer()];
  const proxy = await companyProxy(npm.port);
  const { shell } = await sandboxWith({
    files: {
      ".npmrc": `registry=${npm.url}/\r\n@team:registry=${scoped.url}/\r\nproxy=http://${proxy.address}\r\n`,
      ".config/pip/pip.conf": `[global]\nindex-url = http://pypi.example.test/simple\nextra-index-url =\n    ${extra.url}/simple\n`,
    },
  });
  const urls = `"$npm_config_registry" ${scoped.url} "$PIP_EXTRA_INDEX_URL" "$PIP_INDEX_URL"`;
  expect(await shell(`curl -s ${urls}`)).toBe("hellohellohelloproxied pypi.example.test");
});

test("two networks hold the same port, and one reaches the other only while it is admitted", async () => {
  const { open, ...first } = await sandboxWith();
  const [second, visitor] = [await open(), await open()];
  const server = (name, host) =>
    `require("http").createServer((_, response) => response.end("${name}")).listen(3000, "${host}", () => console.log("up"))`;
  await Promise.all([first.serve(server("first", "127.0.0.1")), second.serve(server("second", "::1"))]);
  const ports = [await first.network.publish(3000), await second.network.publish(3000)];
  const answers = ports.map(async (port) => (await fetch(`http://127.0.0.1:${port}`)).text());
  expect([await Promise.all(answers), await first.network.ownPorts()]).toEqual([["first", "second"], [3000]]);

  const urls = ["http://localhost:3000", `http://127.0.0.1:${ports[0]}`];
  const dismiss = await visitor.network.admit(3000, ports[1]);
  expect(await visitor.node(fetching(...urls))).toBe("second\nECONNREFUSED");
  dismiss();
  expect(await visitor.node(fetching(...urls))).toBe("ECONNREFUSED\nECONNREFUSED");
});

test("what a server inside says first is not lost on the way out", async () => {
  const { network, serve } = await sandboxWith();
  await serve(`require("net").createServer((socket) => socket.end("220 ready")).listen(2525, () => console.log("up"))`);
  const port = await network.publish(2525);
  const greetings = await Promise.all(Array.from({ length: 50 }, () => text(connect(port, "127.0.0.1"))));
  expect(new Set(greetings)).toEqual(new Set(["220 ready"]));
});

test("a process cannot change its network, and none starts in a network that has closed", async () => {
  const { network, shell } = await sandboxWith();
  expect(await shell("grep CapEff /proc/self/status; tail -n +3 /proc/net/dev | cut -d: -f1")).toMatch(
    /^CapEff:\s0+\s+lo$/m,
  );
  network.close();
  await expect(shell("true")).rejects.toThrow("closed");
});

test("without the sandbox there is no rule", async () => {
  const server = await hostServer();
  expect(await (await sandboxWith({ enabled: false })).node(fetching(server.url))).toBe("hello");
});
