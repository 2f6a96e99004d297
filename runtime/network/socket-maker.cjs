// Lives in a network namespace, and makes sockets there for the harness, which then uses them itself.
// It ends when its channel to the harness closes.
const { spawn } = require("node:child_process");
const { createSocket } = require("node:dgram");
const { once } = require("node:events");
const { connect, createServer } = require("node:net");

const makers = {
  async listen({ host, port }) {
    const server = createServer().listen(port, host);
    await once(server, "listening");
    return server;
  },
  async bind({ host, port }) {
    const socket = createSocket("udp4").bind(port, host);
    await once(socket, "listening");
    return socket;
  },
  async connect({ port }) {
    // It is paused so that what a server says first is left for the harness to read.
    const dial = async (host) => {
      const socket = connect(port, host).pause();
      await once(socket, "connect");
      return socket;
    };
    return dial("127.0.0.1").catch(() => dial("::1"));
  },
};

process.on("message", async ({ id, make, ...address }) => {
  try {
    const made = await makers[make](address);
    process.send({ id }, made, () => made.close?.());
  } catch (error) {
    process.send({ id, error: error.code ?? error.message });
  }
});
process.on("disconnect", () => process.exit());

// The network is as closed without these two. With them every address is local, so that a connection to any is
// either served or seen to be refused.
const routing = spawn("ip", ["route", "add", "local", "default", "dev", "lo"], { stdio: "ignore" });
const watcher = spawn("perl", [`${__dirname}/closed-ports.pl`], { stdio: ["ignore", "inherit", "ignore", "pipe"] });
process.on("exit", () => watcher.kill());
Promise.allSettled([once(routing, "exit"), Promise.race([once(watcher, "exit"), once(watcher.stdio[3], "data")])]).then(
  () => process.send({ id: 0, pid: process.pid }),
);
