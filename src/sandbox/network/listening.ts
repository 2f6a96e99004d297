import { readFile } from "node:fs/promises";

/** The TCP sockets that listen in a process's network namespace, on Linux. Nothing is connected to in finding them. */
export async function listeningSockets(pid: number | "self"): Promise<{ port: number; inode: string }[]> {
  // The second table is missing where IPv6 is switched off.
  const tables = await Promise.all(
    ["tcp", "tcp6"].map((name) => readFile(`/proc/${pid}/net/${name}`, "utf8").catch(() => "")),
  );
  const rows = tables.join("").matchAll(/^ *\d+: \w+:(\w{4}) \w+:\w{4} 0A (?:\S+ +){5}(\d+)/gm);
  return [...rows].map(([, port = "", inode = ""]) => ({ port: Number.parseInt(port, 16), inode }));
}

export async function listeningPorts(pid: number | "self"): Promise<number[]> {
  return [...new Set((await listeningSockets(pid)).map(({ port }) => port))];
}
