/** Wrong usage or set-up, found before any spend. The message names the cause and the fix. */
export class UsageError extends Error {}

/** The run cannot go on for now, and loses nothing. The message names the cause and the remedy. */
export class Paused extends Error {}

/** The app did not install or start. The message holds its log. */
export class AppFailure extends Error {}

/** An app that was given to be tested does not start, so there is nothing to test. */
export class NoStart extends UsageError {
  readonly log: string;

  constructor(log: string) {
    super(`The app does not start. ${log}`);
    this.log = log;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
