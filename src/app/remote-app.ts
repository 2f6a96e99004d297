import { execa } from "execa";
import { Agent, request } from "undici";
import type { AppSource } from "../domain/ports/app.ts";
import { isReadOnly, shownLocation, type Target } from "../domain/settings/target.ts";
import { messageOf, UsageError } from "../domain/util/errors.ts";
import { tail } from "../domain/util/text.ts";

const RESET_MS = 10 * 60_000;

/** An app that is already running somewhere. The reset command is the user's own, and runs as they would run it. */
export async function remoteApp(target: Target, shell: { cwd: string; env: NodeJS.ProcessEnv }): Promise<AppSource> {
  const url = target.location;
  const reset = async (): Promise<void> => {
    if (!target.reset) return;
    const options = {
      cwd: shell.cwd,
      env: shell.env,
      extendEnv: false,
      shell: true,
      reject: false,
      all: true,
      stdin: "ignore",
      timeout: RESET_MS,
    } as const;
    const { failed, all } = await execa(target.reset, options);
    if (failed) throw new UsageError(`The --reset command failed: ${target.reset}\n${tail(all, 2000)}`.trim());
  };
  await requireAnswer(target);
  return {
    capacity: 1,
    isNeverFresh: !target.reset,
    async launch() {
      await reset();
      return {
        url,
        services: {},
        readOnly: isReadOnly(target),
        reset,
        restart: () => Promise.reject(new Error("An app at a URL cannot be restarted. Reload it, or give its folder.")),
        query: () => Promise.reject(new Error("An app at a URL has no database within reach.")),
        logs: () => "",
        stop: async () => {},
      };
    },
  };
}

async function requireAnswer(target: Target): Promise<void> {
  const dispatcher = new Agent({ connect: { autoSelectFamily: true } });
  try {
    await (await request(target.location, { dispatcher, signal: AbortSignal.timeout(60_000) })).body.dump();
  } catch (error) {
    throw new UsageError(
      `Nothing answers at ${shownLocation(target)}: ${messageOf(error) || "the connection was refused"}. Start the app first.`,
    );
  } finally {
    await dispatcher.destroy();
  }
}
