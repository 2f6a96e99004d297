/** Time is passed in, so that a test of a five-hour wait takes no time. */
export interface Clock {
  now(): number;
  /** Resolves once `now()` has reached `time`, and rejects with the signal's reason if that comes first. */
  waitUntil(time: number, signal: AbortSignal): Promise<void>;
}
