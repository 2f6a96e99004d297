import { fileURLToPath } from "node:url";
import { Context } from "@temporalio/activity";
import { ApplicationFailure, CancelledFailure } from "@temporalio/common";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { messageOf } from "../../../domain/util/errors.ts";
import { storeFolder } from "../../../run/store/store.ts";
import { attemptJob } from "../attempt.ts";
import { readRecord } from "../folder.ts";
import { type Host, requireHost } from "../host.ts";
import type { Activities, FleetAddress } from "./protocol.ts";
import { findStudy } from "./shared-store.ts";
import { connectionOptions, unreachable } from "./temporal.ts";

/** A stop reaches a job only in the answer to a heartbeat. */
const HEARTBEAT_MS = 1000;

export interface WorkerOptions {
  host: Host;
  parallel: number;
  say(line: string): void;
}

/** Takes jobs until the host's signal is aborted. It then pauses its runs, and other workers resume them. */
export async function work(fleet: FleetAddress, options: WorkerOptions): Promise<void> {
  const { host, parallel, say } = options;
  const address = connectionOptions(fleet, host.env);
  await requireHost(host);
  Runtime.install({ shutdownSignals: [], logger: new DefaultLogger("ERROR") });
  const refuse = (error: unknown): Promise<never> => Promise.reject(unreachable(fleet, error));
  const connection = await NativeConnection.connect(address).catch(refuse);
  try {
    const worker = await Worker.create({
      connection,
      namespace: fleet.namespace,
      taskQueue: fleet.queue,
      workflowsPath: fileURLToPath(new URL("./workflow.js", import.meta.url)),
      activities: activities(options),
      maxConcurrentActivityTaskExecutions: parallel,
      maxHeartbeatThrottleInterval: HEARTBEAT_MS,
      // A workflow that waits for a dead worker's cache loses more than its replay takes.
      stickyQueueScheduleToStartTimeout: "2s",
    }).catch(refuse);
    if (host.signal.aborted) return;
    host.signal.addEventListener("abort", () => worker.getState() === "RUNNING" && worker.shutdown());
    say(
      `Taking ${parallel} at a time from the queue "${fleet.queue}" at ${fleet.address}. The run store is ${storeFolder(host)}.`,
    );
    await worker.run();
  } finally {
    await connection.close();
  }
}

function activities({ host, say }: WorkerOptions): Activities {
  return {
    async attemptJob({ study, job }) {
      const context = Context.current();
      const beating = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
      const signal = AbortSignal.any([context.cancellationSignal, host.signal]);
      const name = `Study ${study}, job ${job}`;
      try {
        const dir = findStudy(host, study);
        if (!dir)
          throw new Error("This machine does not see the study's folder and run store at the paths where it began.");
        say(`${name}: taken`);
        const attempt = await attemptJob(dir, job, { ...host, signal });
        say(`${name}: ${attempt}${attempt === "faulted" ? `. ${readRecord(dir, job).problem}` : ""}`);
        return attempt;
      } catch (error) {
        say(`${name}: handed back. ${signal.aborted ? "It was stopped." : messageOf(error)}`);
        // An error can quote a brief, a log or a secret, so Temporal gets none of its words.
        throw signal.aborted && !host.signal.aborted
          ? new CancelledFailure("The job was stopped.")
          : ApplicationFailure.retryable("This worker could not do the job. Its log says why.");
      } finally {
        clearInterval(beating);
      }
    },
  };
}
