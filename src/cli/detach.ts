import { fork } from "node:child_process";
import { z } from "zod";
import { UsageError } from "../domain/util/errors.ts";

const Report = z.union([z.object({ run: z.string() }), z.object({ error: z.string() })]);
const MARK = "WHETSTONE_DETACHED";

const detached = process.env[MARK] !== undefined;
// The user's own commands inherit this environment, and one of them may start another run.
delete process.env[MARK];

export const isDetached = (): boolean => detached;

/** Runs this same command in a session of its own, and returns the run's id once it is under way. */
export function detach(stdin = ""): Promise<string> {
  const child = fork(process.argv[1] ?? "", process.argv.slice(2), {
    detached: true,
    env: { ...process.env, [MARK]: "1" },
    stdio: ["pipe", "ignore", "ignore", "ipc"],
  });
  child.stdin?.on("error", () => {}).end(stdin);
  return new Promise((resolve, reject) => {
    child.once("close", (code) => reject(new Error(`The detached process ended with ${code} before the run began.`)));
    child.once("message", (message) => {
      const report = Report.parse(message);
      if (child.connected) child.disconnect();
      child.stdin?.destroy();
      child.unref();
      if ("run" in report) resolve(report.run);
      else reject(new UsageError(report.error));
    });
  });
}

/** Tells the process that detached this one what became of it, if it is still listening. */
export function reportToParent(report: z.infer<typeof Report>): void {
  if (detached && process.connected)
    process.send?.(report, undefined, undefined, () => process.connected && process.disconnect());
}
