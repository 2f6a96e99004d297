import { Client, Connection } from "@temporalio/client";
import { stagesOf } from "../plan.ts";
import type { Dispatch } from "../run-study.ts";
import type { FleetAddress } from "./protocol.ts";
import { offerStudy } from "./shared-store.ts";
import { connectionOptions, unreachable } from "./temporal.ts";
import type { whetstoneStudy } from "./workflow.ts";

export interface FleetOptions {
  env: NodeJS.ProcessEnv;
  parallel: number;
  heartbeatTimeoutMs: number;
  /** Cancels the workflow, which pauses every run. If this process dies instead, the fleet goes on. */
  signal: AbortSignal;
  say(line: string): void;
}

export async function connectToFleet(
  fleet: FleetAddress,
  { env, parallel, heartbeatTimeoutMs, signal, say }: FleetOptions,
): Promise<{ dispatch: Dispatch; close(): Promise<void> }> {
  const { namespace, queue } = fleet;
  const connection = Connection.lazy(connectionOptions(fleet, env));
  const hasWorkers = await connection
    .ensureConnected()
    .then(() => connection.workflowService.describeTaskQueue({ namespace, taskQueue: { name: queue } }))
    .then(({ pollers }) => pollers.length > 0)
    .catch(async (error: unknown) => {
      await connection.close();
      throw unreachable(fleet, error);
    });

  const dispatch: Dispatch = async (study) => {
    if (!hasWorkers)
      say(`No worker has joined the queue "${queue}" yet. Start one: whetstone worker --temporal ${fleet.address}`);
    offerStudy(study);
    signal.throwIfAborted();
    const workflow = await new Client({ connection, namespace }).workflow.start<typeof whetstoneStudy>(
      "whetstoneStudy",
      {
        workflowId: `whetstone-study-${study.id}`,
        workflowIdConflictPolicy: "USE_EXISTING",
        taskQueue: queue,
        args: [{ study: study.id, stages: stagesOf(study.plan), parallel, heartbeatTimeoutMs }],
      },
    );
    const leave = new AbortController();
    const stop = async (): Promise<void> => {
      await workflow
        .cancel()
        .catch(() => say("Temporal could not be told to stop, so the workers may still be at work."));
      // With no worker alive, nobody confirms it.
      setTimeout(() => leave.abort(), heartbeatTimeoutMs).unref();
    };
    if (signal.aborted) void stop();
    signal.addEventListener("abort", stop, { once: true });
    try {
      return await connection.withAbortSignal(leave.signal, () => workflow.result());
    } catch (error) {
      throw new Error(
        `The study's workflow was stopped, or Temporal was lost, in which case the workers may still be at work: ${error}`,
      );
    } finally {
      signal.removeEventListener("abort", stop);
    }
  };
  return { dispatch, close: () => connection.close() };
}
