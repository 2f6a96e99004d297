import { createHash } from "node:crypto";
import { lstat, readdir } from "node:fs/promises";
import { request } from "node:http";
import type { Socket } from "node:net";
import { join } from "node:path";
import { digestOfAnswer } from "../browser/engine/digest.ts";
import { isRead } from "../browser/engine/proxy.ts";
import { addressChanges } from "../browser/read-only/addresses.ts";
import type { PageRequest } from "../domain/ports/app.ts";
import { isDependencyFolder, visitAll } from "../workspace/files.ts";

const ASSETS = ["script", "style", "font", "image"];
const MOST_READS = 50;
const READ_MS = 1000;

/** What has been done to one instance since it started on fresh data. In doubt, it has been changed. */
export class Usage {
  readonly #folders: string[];
  readonly #connect: (port: number) => Promise<Socket>;
  /** The first time that each request was made. */
  readonly #reads = new Map<string, PageRequest>();
  /** Absent once it is known to have been changed. */
  #files: string | undefined;

  constructor(folders: string[], connect: (port: number) => Promise<Socket>) {
    this.#folders = folders;
    this.#connect = connect;
  }

  /** To be called when it has started on fresh data. */
  async begin(): Promise<void> {
    this.#reads.clear();
    this.#files = await this.#listFiles();
  }

  noteChange(): void {
    this.#files = undefined;
  }

  noteRequest(sent: PageRequest): void {
    const { method, url, headers } = sent;
    if (this.#files === undefined) return;
    if (!isRead(method) || addressChanges(url.href, url.origin)) this.noteChange();
    else if (!ASSETS.includes(String(headers["sec-fetch-dest"]))) {
      const key = JSON.stringify([method, url, headers]);
      if (!this.#reads.has(key)) this.#reads.set(key, sent);
      if (this.#reads.size > MOST_READS) this.noteChange();
    }
  }

  /** It was only read. A GET can write too, so each must be answered as it first was, and no file may have changed. */
  async isUnchanged(): Promise<boolean> {
    if (this.#files === undefined) return false;
    const isSame = async (read: PageRequest): Promise<boolean> => {
      const [first, now] = await Promise.all([Promise.race([read.answer, undefined]), this.#send(read)]);
      return first !== undefined && first === now;
    };
    const answers = await Promise.all([...this.#reads.values()].map(isSame));
    return answers.every(Boolean) && (await this.#listFiles()) === this.#files && this.#files !== undefined;
  }

  async #send({ method, url, headers }: PageRequest): Promise<string | undefined> {
    const socket = await this.#connect(Number(url.port)).catch(() => undefined);
    if (!socket) return undefined;
    const options = { method, headers, path: url.pathname + url.search, signal: AbortSignal.timeout(READ_MS) };
    return digestOfAnswer(request({ ...options, createConnection: () => socket }).end()).finally(() =>
      socket.destroy(),
    );
  }

  #listFiles(): Promise<string | undefined> {
    return stateOf(this.#folders).catch(() => undefined);
  }
}

async function stateOf(folders: string[]): Promise<string> {
  const lines: string[] = [];
  await visitAll(folders, async (path) => {
    const stats = await lstat(path);
    // SQLite writes the first of these and makes the second even to read.
    if (path.endsWith("-shm") || (path.endsWith("-wal") && stats.size === 0)) return [];
    if (stats.isDirectory() && isDependencyFolder(path)) return [];
    lines.push(stats.isDirectory() ? path : `${path} ${stats.size} ${stats.mtimeMs}`);
    return stats.isDirectory() ? (await readdir(path)).map((name) => join(path, name)) : [];
  });
  return createHash("sha256").update(lines.sort().join("\n")).digest("hex");
}
