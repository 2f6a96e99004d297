import { readFile } from "node:fs/promises";
import { execa } from "execa";

/** The TCP ports that listen in a process's network namespace. Nothing is connected to in finding them. */
export async function listeningPorts(pid: number | "self"): Promise<number[]> {
  // The second table is missing where IPv6 is switched off.
  const tables = await Promise.all(
    ["tcp", "tcp6"].map((name) => readFile(`/proc/${pid}/net/${name}`, "utf8").catch(() => "")),
  );
  const rows = tables.join("").matchAll(/^ *\d+: \w+:(\w{4}) \w+:\w{4} 0A /gm);
  return [...new Set([...rows].map(([, port = ""]) => Number.parseInt(port, 16)))];
}

/** The same for the whole of a Mac. */
export async function listeningPortsOfMac(): Promise<number[]> {
  return portsInNetstat((await execa("/usr/sbin/netstat", ["-an", "-p", "tcp"])).stdout);
}

export function portsInNetstat(output: string): number[] {
  const rows = output.matchAll(/^tcp\S* +\d+ +\d+ +\S+\.(\d+) +\S+ +LISTEN/gm);
  return [...new Set([...rows].map(([, port]) => Number(port)))];
}
