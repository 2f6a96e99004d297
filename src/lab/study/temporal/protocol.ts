import type { Attempt, Schedule } from "../schedule.ts";

// All that Temporal is ever told: ids, numbers and a few fixed words. Briefs, settings, results and errors stay in the
// shared folders, and keys stay on the workers.

export interface StudyOrder extends Schedule {
  study: string;
  /** A worker that is silent for this long is taken for dead. */
  heartbeatTimeoutMs: number;
}

export interface Activities {
  attemptJob(order: { study: string; job: string }): Promise<Attempt>;
}

export interface FleetAddress {
  address: string;
  namespace: string;
  queue: string;
}
