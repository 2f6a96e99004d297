import { type ChildProcess, spawn } from "node:child_process";
import type { Socket as UdpSocket } from "node:dgram";
import type { Server, Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { keepLog } from "../process.ts";
import { listeningPorts } from "./listening.ts";
import type { Entrance } from "./network.ts";

const FILES = fileURLToPath(new URL("../../../runtime/network", import.meta.url));
const RESOLVER_FILES = ["hosts", "resolv.conf", "nsswitch.conf"];
// Only Whetstone's own script runs under these flags, and its capabilities hold only in the new network.
const FLAGS = [
  ...["--unshare-user", "--unshare-net", "--dev-bind", "/", "/", "--new-session", "--die-with-parent"],
  ...["--cap-drop", "ALL", ...["BIND_SERVICE", "ADMIN", "RAW"].flatMap((name) => ["--cap-add", `CAP_NET_${name}`])],
];
/** The user's own PATH may hold a folder that an agent can write. */
const SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin:/run/current-system/sw/bin";

const Reply = z.object({ id: z.int(), pid: z.int().optional(), error: z.string().optional() });

export interface NamespaceTools {
  bwrap: string;
  nsenter: string;
}

/**
 * A Linux network namespace, which holds nothing but a loopback interface. A small process inside makes sockets and
 * hands them over, so no bytes pass through it, and it outlasts the processes that come and go in the namespace.
 */
export class Namespace {
  /** Told of each connection inside that found nothing listening. */
  onClosedPort: (address: string, port: number) => void = () => {};
  readonly ready: Promise<unknown>;
  readonly #nsenter: string;
  readonly #maker: ChildProcess;
  readonly #waiting = new Map<number, { resolve(handle: unknown): void; reject(error: Error): void }>();
  readonly #taken = new Map<Server, number>();
  #lastId = 0;
  #pid = 0;
  #failure?: Error;

  constructor({ bwrap, nsenter }: NamespaceTools) {
    this.#nsenter = nsenter;
    this.#maker = spawn(bwrap, [...FLAGS, "--", process.execPath, join(FILES, "socket-maker.cjs")], {
      cwd: "/",
      env: { PATH: SYSTEM_PATH },
      detached: true,
      stdio: ["ignore", "pipe", "pipe", "ipc"],
    });
    const log = keepLog(this.#maker.stderr as Readable);
    this.ready = this.#replyTo(0);
    this.#maker
      .on("error", (error) => this.#fail(error))
      .on("close", () => this.#fail(new Error(`The sandbox's network has ended. ${log()}`.trim())))
      .on("message", (message, handle) => {
        const { id, pid, error } = Reply.parse(message);
        this.#pid = pid ?? this.#pid;
        if (error) this.#waiting.get(id)?.reject(new Error(error));
        else this.#waiting.get(id)?.resolve(handle);
        this.#waiting.delete(id);
      });
    createInterface(this.#maker.stdout as Readable).on("line", (line) => {
      const [address = "", port] = line.split(":");
      this.onClosedPort(address, Number(port));
    });
  }

  get entrance(): Entrance {
    if (this.#failure) throw this.#failure;
    return {
      prefix: [this.#nsenter, `--target=${this.#pid}`, "--user", "--net", "--preserve-credentials", "--"],
      flags: RESOLVER_FILES.flatMap((name) => ["--ro-bind", join(FILES, name), `/etc/${name}`]),
    };
  }

  async listen(host: string, port: number): Promise<Server> {
    const server = await this.#make<Server>({ make: "listen", host, port });
    this.#taken.set(server, port);
    return server.on("close", () => this.#taken.delete(server));
  }

  bindUdp(host: string, port: number): Promise<UdpSocket> {
    return this.#make({ make: "bind", host, port });
  }

  /** Connects to a port of its loopback interface, over IPv4 or else IPv6. */
  async connect(port: number): Promise<Socket> {
    return (await this.#make<Socket>({ make: "connect", port })).on("error", () => {});
  }

  /** The ports on which something other than the harness listens. */
  async ownPorts(): Promise<number[]> {
    const ports = this.#failure ? [] : await listeningPorts(this.#pid);
    return ports.filter((port) => ![...this.#taken.values()].includes(port));
  }

  close(): void {
    this.#fail(new Error("The sandbox's network is closed."));
    if (this.#maker.connected) this.#maker.disconnect();
  }

  async #make<Handle>(order: object): Promise<Handle> {
    if (this.#failure) throw this.#failure;
    const id = ++this.#lastId;
    this.#maker.send({ id, ...order });
    const handle = await this.#replyTo(id);
    // The kernel drops a socket in transit where the receiver has too many files open.
    if (!handle) throw new Error("No socket came from the sandbox's network.");
    return handle as Handle;
  }

  #replyTo(id: number): Promise<unknown> {
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    for (const { reject } of this.#waiting.values()) reject(this.#failure);
    this.#waiting.clear();
  }
}
