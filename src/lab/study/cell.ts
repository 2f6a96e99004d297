import { existsSync, renameSync } from "node:fs";
import { criteriaOf, type Spec } from "../../domain/spec/spec.ts";
import { evidenceOn, roundInWorkspace } from "../../domain/state/ledger.ts";
import { verdictInWorkspace } from "../../domain/state/status.ts";
import { NoStart } from "../../domain/util/errors.ts";
import { requireGit } from "../../run/preflight/git.ts";
import type { RunState } from "../../run/store/state.ts";
import { copyBlinded } from "./blind.ts";
import { appFolder, blindFolder, type Grade, readRecord } from "./folder.ts";
import { graderCapSpent, isAtCap, type StudyJob } from "./job.ts";
import { findLaunch } from "./launch.ts";
import { builderSettings, graderSettings } from "./materials.ts";
import { type Cell, criteriaId } from "./plan.ts";

/** A grade in which the evaluator passed over more of the criteria than this says more of it than of the app. */
const MOST_UNANSWERED = 0.25;

/** Build, blind, start, grade. Each result is recorded as it comes, so a later attempt does only what is left. */
export async function runCell(job: StudyJob, cell: Cell): Promise<void> {
  const { criteria } = readRecord(job.study.dir, criteriaId(cell.brief));
  if (!criteria) throw new Error(`The criteria for "${cell.brief.name}" are not settled yet.`);
  if (!job.record.build) await build(job, cell);
  const launch = job.record.launch ?? (await findLaunch(job));
  job.note({ launch });
  const nothingWorks: Grade = { standings: criteriaOf(criteria).map(() => "failed") };
  job.note({ grade: "failure" in launch ? nothingWorks : await grade(job, criteria) });
}

/** The builder gets the brief and never the criteria. A variant's own cap is part of it, so what it left then counts. */
async function build(job: StudyJob, { brief, variant }: Cell): Promise<void> {
  const { dir, plan } = job.study;
  const workspace = appFolder(dir, job.id);
  const state = await job.run({
    purpose: "build",
    brief: brief.text,
    dir: workspace,
    settings: builderSettings(dir, variant),
    holdBackUsd: plan.grader.budget,
    async prepare() {
      if (existsSync(workspace)) renameSync(workspace, `${workspace}-lost-${Date.now()}`);
    },
  });
  const { history, summary, overview } = state;
  if (!history.lastSeen?.wasLeft) {
    job.giveUp("build");
    throw new Error("The run could not hand over what it built.");
  }
  await copyBlinded(await requireGit(job.host), state, history.lastSeen.checkpoint, blindFolder(dir, job.id));
  job.note({
    build: {
      outcome: summary.outcome,
      reachedCap: isAtCap(state),
      costUsd: history.spend.usd,
      activeMs: history.activeMs,
      fallbackModels: overview.fallbackModels,
    },
  });
}

async function grade(job: StudyJob, spec: Spec): Promise<Grade> {
  const { dir, plan } = job.study;
  const state = await job
    .run({
      purpose: "grade",
      brief: criteriaOf(spec)
        .map(({ text }) => text)
        .join("\n"),
      spec,
      target: { location: blindFolder(dir, job.id) },
      settings: graderSettings(dir, plan),
    })
    .catch((error: unknown) => {
      // It has started before, so this is a passing fault and no reason to stop the study.
      throw error instanceof NoStart ? new Error(error.message) : error;
    });
  if (isAtCap(state)) throw graderCapSpent(job);
  const objection = whyNoGrade(state);
  if (objection) {
    job.giveUp("grade");
    throw new Error(objection);
  }
  const { criteria, scores } = verdictInWorkspace(state.history);
  // A waiver by hand is no pass.
  return { standings: criteria.map(({ standing }) => (standing === "waived" ? "unverified" : standing)), scores };
}

function whyNoGrade({ history }: RunState): string | undefined {
  const { ledger } = history;
  const round = roundInWorkspace(ledger);
  if (round?.startFailure) return `The app stopped starting while it was graded. ${round.startFailure}`;
  const { criteria } = verdictInWorkspace(history);
  const tried = new Set([
    ...evidenceOn(ledger, round?.checkpoint).declined.keys(),
    ...[...ledger.checks.values()].map(({ criterion }) => criterion),
  ]);
  const unanswered = criteria.filter(
    ({ criterion, standing }) => standing === "unverified" && !tried.has(criterion.id),
  );
  return unanswered.length > criteria.length * MOST_UNANSWERED
    ? `The grader gave no answer on ${unanswered.length} of ${criteria.length} criteria.`
    : undefined;
}
