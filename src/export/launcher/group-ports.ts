import { execFile } from "node:child_process";
import { readdir, readFile, readlink } from "node:fs/promises";
import { promisify } from "node:util";
import { listeningSockets } from "../../sandbox/network/listening.ts";

/** The TCP ports on which the processes of one group listen. Another program's port is never among them. */
export async function portsOfGroup(group: number): Promise<number[]> {
  if (process.platform !== "linux") {
    const flags = ["-a", "-g", String(group), "-iTCP", "-sTCP:LISTEN", "-nP", "-Fn"];
    // It fails when it finds none.
    const { stdout } = await promisify(execFile)("/usr/sbin/lsof", flags).catch(() => ({ stdout: "" }));
    return [...stdout.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port));
  }
  const processes = (await readdir("/proc")).filter((name) => /^\d+$/.test(name));
  const open = (await Promise.all(processes.map((pid) => filesOpenIn(pid, group).catch(() => [])))).flat();
  return (await listeningSockets("self")).flatMap(({ port, inode }) =>
    open.includes(`socket:[${inode}]`) ? port : [],
  );
}

async function filesOpenIn(pid: string, group: number): Promise<string[]> {
  const stat = await readFile(`/proc/${pid}/stat`, "utf8");
  const [, , ownGroup] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (Number(ownGroup) !== group) return [];
  const descriptors = await readdir(`/proc/${pid}/fd`);
  return Promise.all(descriptors.map((name) => readlink(`/proc/${pid}/fd/${name}`).catch(() => "")));
}
