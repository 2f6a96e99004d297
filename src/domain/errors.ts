/** Wrong usage or set-up, found before any spend. The message names the cause and the fix. */
export class UsageError extends Error {}

/** The run cannot go on for now, and loses nothing. The message names the cause and the remedy. */
export class Paused extends Error {}

/** The app did not install or start. The message holds its log. */
export class AppFailure extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
