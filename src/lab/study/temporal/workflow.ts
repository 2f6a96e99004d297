import { ActivityCancellationType, CancellationScope, proxyActivities, sleep } from "@temporalio/workflow";
import { follow, type Stop } from "../schedule.ts";
import type { Activities, StudyOrder } from "./protocol.ts";

/** Temporal's retries are for a worker that died or is not set up. The schedule's own are for a run's faults. */
export function whetstoneStudy({ study, heartbeatTimeoutMs, ...schedule }: StudyOrder): Promise<Stop> {
  const { attemptJob } = proxyActivities<Activities>({
    startToCloseTimeout: "30 days",
    heartbeatTimeout: heartbeatTimeoutMs,
    retry: { maximumInterval: "1 minute", maximumAttempts: 10 },
    // When the user is told that the study has paused, its runs have.
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  });
  return follow(schedule, {
    attempt: (job) =>
      attemptJob({ study, job }).catch((error: unknown) => {
        if (CancellationScope.current().consideredCancelled) throw error;
        return "faulted";
      }),
    sleep,
  });
}
