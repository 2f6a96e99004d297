import { mkdir } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { supervise } from "../agent/supervisor.ts";
import { CleanCopies } from "../app/clean-copies.ts";
import type { Postgres } from "../app/database/postgres.ts";
import type { Clock } from "../domain/ports/clock.ts";
import { type History, workspaceOf } from "../domain/state/history.ts";
import { limitReached } from "../domain/state/limits.ts";
import { flatName } from "../domain/views/routes.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Journal } from "../journal/journal.ts";
import {
  cacheFolder,
  checkpointsFolder,
  homesFolder,
  promptsFolder,
  scratchFolder,
  snapshotFolder,
  stackFolder,
  transcriptsFolder,
} from "../journal/run-folder.ts";
import type { BuildContext } from "../roles/context.ts";
import { exchangeOf } from "../roles/exchange.ts";
import { EXAMPLES, keptPrompts, render } from "../roles/prompts.ts";
import { Checkpoints, type Keeping } from "../workspace/checkpoints.ts";
import { hidingUserData } from "../workspace/hide-user-data.ts";
import { builtInStack, type Stack } from "../workspace/stacks.ts";
import type { SharedWorkspace } from "../workspace/user-changes.ts";
import { userDataOf } from "../workspace/user-data.ts";
import { assetsFolder, listAssets } from "./input/assets.ts";
import { type Machine, requireToolchain } from "./preflight/machine.ts";
import type { Invocation } from "./store/store.ts";
import { copiesOfTarget } from "./targets/target.ts";

export interface ContextParts {
  invocation: Invocation;
  runDir: string;
  journal: Journal;
  machine: Machine;
  gateway: Gateway;
  postgres: Postgres;
  clock: Clock;
  signal: AbortSignal;
}

async function openCheckpoints(git: string, runDir: string, { history, mask }: Journal): Promise<Checkpoints> {
  const open = (keeping?: Keeping): Promise<Checkpoints> =>
    Checkpoints.open(git, checkpointsFolder(runDir), workspaceOf(history), keeping);
  const base = history.start.repository?.base;
  const userData = () => ({ paths: userDataOf(history), asIn: history.lastSeen?.checkpoint });
  return open({ userData, mask: mask.forCode(), base, pinned: base ? await (await open()).filesIn(base) : [] });
}

/** The workspace, with checkpoints and a sandbox that both leave the user's data alone. */
export async function openWorkspace(
  { git, sandbox }: Machine,
  runDir: string,
  journal: Journal,
): Promise<SharedWorkspace> {
  const { history } = journal;
  const workspace = workspaceOf(history);
  if (!history.start.target) await mkdir(workspace, { recursive: true });
  const checkpoints = await openCheckpoints(git, runDir, journal);
  const folder = join(runDir, "live/stand-ins");
  return {
    dir: workspace,
    journal,
    checkpoints,
    sandbox: hidingUserData(sandbox, { workspace, history, checkpoints, folder }),
  };
}

/** The brief's own choice outranks the setting. A repository is its own stack. */
function stackOf({ start, settings, ledger }: History, runDir: string): Stack {
  return start.repository ? [] : (builtInStack(ledger.spec?.stack ?? settings.stack) ?? [stackFolder(runDir)]);
}

export function instanceCount(setting: number | undefined): number {
  return setting ?? Math.min(Math.max(availableParallelism(), 2), 6);
}

/** Lays out a run's folder and puts its parts together for the roles. */
export async function openContext({
  invocation,
  runDir,
  journal,
  machine,
  gateway,
  postgres,
  clock,
  signal,
}: ContextParts): Promise<BuildContext> {
  const { start, settings } = journal.history;
  const prompts = keptPrompts(promptsFolder(runDir));
  const exchange = exchangeOf(runDir);
  const [names, withheld] = [Object.keys(machine.app.environment).join(", "), machine.app.withheld.join(", ")];
  const standing = {
    ...(!settings.parts.designGuide && { "design-guide": "" }),
    ...(!settings.parts.examples && { "scored-examples": "" }),
    ...(start.repository
      ? { conventions: start.repository.conventions, focus: start.repository.focus || "./" }
      : { repository: "" }),
    ...(names || withheld ? { names: names || "none" } : { "app-env": "" }),
    ...(withheld ? { withheld } : { "app-env-withheld": "" }),
    ...(settings.assets ? { assetList: listAssets(assetsFolder(runDir)) } : { assets: "" }),
  };
  const picturesDir = join(runDir, "pictures");
  for (const folder of [exchange.dir, picturesDir]) await mkdir(folder, { recursive: true });
  const shared = await openWorkspace(machine, runDir, journal);
  const { checkpoints, sandbox } = shared;
  const appClient = gateway.admit("app", () => limitReached(journal.history, clock.now()));
  const host = {
    sandbox,
    cache: cacheFolder(runDir),
    environment: machine.app.environment,
    model: appClient.environment,
    postgres,
    signal,
    restrictsPage: settings.restrictPage ?? !start.target,
  };
  machine.sandbox.outside.onRefused = (refused) => {
    const isKnown = journal.history.refusedHosts.some(({ host }) => host === refused.host);
    if (!isKnown && !journal.history.ending) journal.append({ type: "host-refused", ...refused });
  };
  const [scratch, capacity] = [scratchFolder(runDir), instanceCount(settings.instances)];
  const tools = async () => ({ git: machine.git, host });
  const browser: BuildContext["testBed"]["browser"] = () => {
    if (!machine.browser) throw new Error("This mode runs without a browser.");
    return machine.browser;
  };
  const copies = start.target
    ? copiesOfTarget(start.target, {
        invocation: { env: invocation.env, cwd: start.cwd },
        snapshot: snapshotFolder(runDir),
        scratch,
        capacity,
        tools,
        browser,
        say: (text) => journal.append({ type: "warned", text }),
      })
    : new CleanCopies(host, checkpoints, scratch, capacity);
  const say: BuildContext["say"] = (prompt, values) => render(prompts, prompt, { ...standing, ...values });
  const transcriptsDir = transcriptsFolder(runDir);
  const { history } = journal;
  const conversations = {
    journal,
    gateway,
    sandbox,
    clock,
    signal,
    transcriptsDir,
    picturesDir,
    say,
    publish: exchange.publish,
  };
  return {
    history,
    journal,
    exchange,
    say,
    agents: {
      supervise: (work) => supervise(conversations, work),
      homeOf: (conversation) => join(homesFolder(runDir), flatName(conversation)),
      limit: (beforeQa) => limitReached(history, clock.now(), beforeQa),
    },
    testBed: {
      copies,
      browser,
      changes: (from, to) => checkpoints.changes(from, to),
      appClient,
      picturesDir,
      examplesDir: join(promptsFolder(runDir), EXAMPLES),
      signal,
    },
    workspace: {
      ...shared,
      host,
      liveDir: join(runDir, "live"),
      stack: () => stackOf(history, runDir),
      async requireStack() {
        const { stack } = history.ledger.spec ?? {};
        if (stack && !start.repository) await requireToolchain(sandbox, stack, invocation);
      },
    },
  };
}
