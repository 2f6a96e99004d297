import { execFile } from "node:child_process";
import { statfsSync, statSync } from "node:fs";

/** The temporary folders that are one confined process's alone. */
export interface Temporary {
  /** As the process names them. */
  folders: string[];
  /** The megabytes that they hold, given a process that sees them. */
  usedMb(pid: number): number;
}

const TMPFS = 0x01021994;
/** About what the kernel keeps for a file, however empty. */
const BYTES_PER_FILE = 1024;
const WALK_EVERY_MS = 3000;

/** Each folder is a file system in memory, which only its mount namespace has. */
export function temporaryMounts(folders: string[]): Temporary {
  function bytesIn(pid: number, folder: string): number {
    try {
      const inside = `/proc/${pid}/root${folder}`;
      const { type, blocks, bfree, bsize, files, ffree } = statfsSync(inside);
      const isOwn = type === TMPFS && statSync(inside).dev !== statSync(folder, { throwIfNoEntry: false })?.dev;
      return isOwn ? (blocks - bfree) * bsize + (files - ffree) * BYTES_PER_FILE : 0;
    } catch {
      return 0;
    }
  }
  return { folders, usedMb: (pid) => folders.reduce((sum, folder) => sum + bytesIn(pid, folder), 0) / 2 ** 20 };
}

/** A folder on disk must be walked, so each measure is taken in the background and given once. */
export function temporaryOnDisk(folder: string): Temporary {
  let [measuredMb, nextWalk] = [0, 0];
  return {
    folders: [folder],
    usedMb() {
      if (Date.now() >= nextWalk) {
        nextWalk = Number.POSITIVE_INFINITY;
        execFile("/usr/bin/du", ["-sk", folder], { env: {} }, (_, output) => {
          measuredMb = (Number.parseInt(output, 10) || 0) / 1024;
          nextWalk = Date.now() + WALK_EVERY_MS;
        });
      }
      const usedMb = measuredMb;
      measuredMb = 0;
      return usedMb;
    },
  };
}
