import { closeSync, existsSync, openSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryLock } from "fs-native-extensions";

// The kernel holds this lock and drops it when its process dies, so there is no stale lock to wait out.
const lockFile = (runDir: string): string => join(runDir, "lock");

/** Becomes the run's one writer and returns how to stop being it; nothing if another process is. */
export async function takeLock(runDir: string): Promise<(() => void) | undefined> {
  const descriptor = openSync(lockFile(runDir), "a+");
  // `isLocked` in another process holds the lock for a moment.
  for (let attempt = 0; attempt < 10; attempt++) {
    if (tryLock(descriptor)) return () => closeSync(descriptor);
    await sleep(30);
  }
  closeSync(descriptor);
  return undefined;
}

export function isLocked(runDir: string): boolean {
  if (!existsSync(lockFile(runDir))) return false;
  const descriptor = openSync(lockFile(runDir), "r");
  try {
    return !tryLock(descriptor, { shared: true });
  } finally {
    closeSync(descriptor);
  }
}

/** A running run does this all the time, so that after a crash `lastAliveAt` says when it died. */
export function showLife(runDir: string): void {
  utimesSync(lockFile(runDir), new Date(), new Date());
}

export function lastAliveAt(runDir: string): number {
  return statSync(lockFile(runDir)).mtimeMs;
}
