import { statSync } from "node:fs";
import { parse, resolve } from "node:path";
import { demoNamed, withScriptedModel } from "../demo/demo.ts";
import { DEMO_STUDY } from "../demo/study.ts";
import { UsageError } from "../domain/util/errors.ts";
import { holdsStudy, isFinished, readStudy } from "../lab/study/folder.ts";
import type { Host } from "../lab/study/host.ts";
import { checkStudy, openStudy } from "../lab/study/open.ts";
import type { Plan } from "../lab/study/plan.ts";
import type { Dispatch } from "../lab/study/run-study.ts";
import { type Given, planOf, readStudyFile, resized } from "../lab/study/study-file.ts";
import type { FleetAddress } from "../lab/study/temporal/protocol.ts";
import { withTemporal } from "../lab/study/temporal/temporal.ts";
import { writeReportOnClose } from "../report/write-on-close.ts";
import { loadSettings } from "../run/input/settings.ts";
import { chooseWorkspace } from "../run/input/workspace-folder.ts";
import { EXIT_CODES, type Flags, invocation, settingsIn, stopSignal } from "./flags.ts";
import { sayAppWarnings } from "./output/app-warnings.ts";
import { followProgress, planLines, printDryRun, printResults } from "./output/study-screen.ts";
import { printJson, say } from "./output/terminal.ts";

interface StudyFlags extends Flags, Omit<FleetAddress, "address"> {
  temporal?: string;
  repeats?: number;
  parallel?: number;
  dryRun?: boolean;
  heartbeatTimeout: number;
}

const PARALLEL = { machine: 2, demo: 3, fleet: 16 };
/** Workers beat once a second. */
const SHORTEST_HEARTBEAT_TIMEOUT = 3;

const ownSettings = ({ sandbox, config }: Flags) => loadSettings(invocation(), settingsIn({ sandbox }), config);

function thisHost(flags: Flags): Host {
  const { browser, sandbox, bounds, instances, stallTimeout } = ownSettings(flags);
  return {
    ...invocation(),
    settings: { browser, sandbox, bounds, instances, stallTimeout },
    signal: stopSignal(),
    onClose: writeReportOnClose,
  };
}

export async function study(location: string, flags: StudyFlags): Promise<void> {
  const { budget, repeats, model } = flags;
  const given = { budget, repeats, model, prices: ownSettings(flags).prices };
  const isFolder = statSync(location, { throwIfNoEntry: false })?.isDirectory();
  const plan = isFolder ? planIn(location, flags) : readStudyFile(resolve(location), given);
  const dir = resolve(isFolder ? location : (flags.dir ?? `${parse(location).name}-study`));
  checkStudy(invocation(), dir, plan);
  await sayAppWarnings(plan.grader);
  if (flags.dryRun) return printDryRun(plan, dir, flags);
  const { temporal: address } = flags;
  return address === undefined ? here(plan, dir, flags) : onFleet(plan, dir, { ...flags, address });
}

function planIn(dir: string, flags: Given & Flags): Plan {
  if (!holdsStudy(dir))
    throw new UsageError(`${dir} is a folder that holds no study. Name a study's file, or its --dir.`);
  if (flags.model !== undefined || flags.dir !== undefined)
    throw new UsageError("A study in a folder goes on as it began, so --model and --dir do not apply.");
  return resized(readStudy(dir).plan, flags);
}

export async function demoStudy(flags: Flags & Pick<StudyFlags, "repeats">): Promise<void> {
  const plan = { ...planOf(DEMO_STUDY, "demo", { repeats: flags.repeats }), demo: "study" };
  const dir = chooseWorkspace(invocation(), "demo study", flags.dir);
  checkStudy(invocation(), dir, plan);
  await here(plan, dir, { ...flags, parallel: PARALLEL.demo });
}

async function here(plan: Plan, dir: string, flags: Flags & { parallel?: number }): Promise<void> {
  const machine = thisHost(flags);
  // The browser and the rest take a second to load, and bad input is refused before this.
  const { requireHost } = await import("../lab/study/host.ts");
  const { locally } = await import("../lab/study/run-study.ts");
  const run = async (env: NodeJS.ProcessEnv): Promise<void> => {
    const host = { ...machine, env };
    if (!isFinished({ dir, plan })) await requireHost(host, plan);
    await attend(plan, dir, flags, locally(host, flags.parallel ?? PARALLEL.machine), host.signal);
  };
  return plan.demo ? withScriptedModel(demoNamed(plan.demo).scenes(), machine.env, run) : run(machine.env);
}

async function onFleet(plan: Plan, dir: string, flags: StudyFlags & FleetAddress): Promise<void> {
  if (plan.demo) throw new UsageError("The demo's scripted model runs only on this machine. Leave out --temporal.");
  if (flags.heartbeatTimeout < SHORTEST_HEARTBEAT_TIMEOUT)
    throw new UsageError(`--heartbeat-timeout is at least ${SHORTEST_HEARTBEAT_TIMEOUT} seconds.`);
  const { connectToFleet } = await withTemporal(() => import("../lab/study/temporal/client.ts"));
  const signal = stopSignal();
  const fleet = await connectToFleet(flags, {
    env: invocation().env,
    parallel: flags.parallel ?? PARALLEL.fleet,
    heartbeatTimeoutMs: flags.heartbeatTimeout * 1000,
    signal,
    say,
  });
  await attend(plan, dir, flags, fleet.dispatch, signal).finally(fleet.close);
}

async function attend(plan: Plan, dir: string, flags: Flags, dispatch: Dispatch, signal: AbortSignal): Promise<void> {
  const { runStudy } = await import("../lab/study/run-study.ts");
  const { study, close } = await openStudy(invocation(), dir, plan);
  try {
    for (const line of [...planLines(plan, study.dir), "Ctrl-C pauses the study."]) say(line);
    const stopFollowing = followProgress(study);
    const results = await runStudy(study, dispatch, signal).finally(stopFollowing);
    printResults(results, flags);
    process.exitCode = results.outcome === "finished" ? 0 : EXIT_CODES.paused;
  } finally {
    close();
  }
}

export async function worker(flags: StudyFlags & { temporal: string }): Promise<void> {
  const { work } = await withTemporal(() => import("../lab/study/temporal/worker.ts"));
  await work(
    { ...flags, address: flags.temporal },
    { host: thisHost(flags), parallel: flags.parallel ?? PARALLEL.machine, say },
  );
  if (flags.json) printJson({ outcome: "stopped" });
}
