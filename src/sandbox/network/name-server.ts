import type { Socket } from "node:dgram";
import dns, { type Answer } from "dns-packet";

/** As in `runtime/network/resolv.conf`. */
export const NAME_SERVER = ["127.0.0.53", 53] as const;

const NO_SUCH_NAME = 3;

/** Answers look-ups from `addressOf` alone. It asks no other server, so a look-up can carry nothing out. */
export function serveNames(socket: Socket, addressOf: (name: string) => Promise<string | undefined>): void {
  async function reply(message: Buffer): Promise<Buffer> {
    const { id, questions = [] } = dns.decode(message);
    const { name = "", type } = questions[0] ?? {};
    const address = type === "A" || type === "AAAA" ? await addressOf(name) : undefined;
    const answers: Answer[] = address && type === "A" ? [{ type, name, ttl: 60, data: address }] : [];
    const flags = dns.RECURSION_DESIRED | dns.RECURSION_AVAILABLE | (address ? 0 : NO_SUCH_NAME);
    return dns.encode({ type: "response", id, flags, questions, answers });
  }
  socket.on("error", () => {}).unref();
  socket.on("message", (message, { address, port }) => {
    // What is not a question gets no answer.
    reply(message)
      .then((answer) => socket.send(answer, port, address))
      .catch(() => {});
  });
}
