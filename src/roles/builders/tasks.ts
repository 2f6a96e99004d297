import { criteriaOf } from "../../domain/spec/spec.ts";
import type { Conflict, Task } from "../../domain/spec/task.ts";
import type { EventOf } from "../../domain/state/events.ts";
import { roundInWorkspace } from "../../domain/state/ledger.ts";
import { bullets, criterionLine, paragraphs, reviewMarkdown, section } from "../../domain/views/documents.ts";
import { UNMERGED } from "../../workspace/merge.ts";
import { currentSpec, type RoleContext, verdictOn } from "../context.ts";
import { builderValues, handEditsText, taskValues } from "../generator/tasks.ts";
import type { Obstacles } from "./merge-work.ts";

const MOST_CONFLICTS_NAMED = 50;

const ADVICE: Record<Conflict["kind"], (path: string) => string> = {
  lines: () => "both versions are in it, between conflict markers",
  deleted: () => "one side deleted or moved it and the other changed it. Carry the change over, or keep the file",
  displaced: (path) => `the other version is ${path}${UNMERGED}. Keep what is needed of both, and remove that name`,
  lock: () => "it lacks your changes. Have the package manager update it, and do not edit it",
  migrations: () => "both sides added migrations. Number and link yours so that they come last",
};

function conflictsText(conflicts: Conflict[]): string {
  const lines = conflicts.slice(0, MOST_CONFLICTS_NAMED).map(({ path, kind }) => `${path}: ${ADVICE[kind](path)}.`);
  return section("Conflicts to resolve", bullets(lines));
}

/** What a builder is asked. Only its first task gives the whole spec, since its conversation goes on. */
export function taskText(
  context: RoleContext,
  { key, builder, task }: EventOf<"task-taken">,
  all: Task[],
  conflicts: Conflict[],
): string {
  const { ledger, settings, builders } = context.history;
  const isFirst = builders.taken.find((each) => each.builder === builder)?.key === key;
  const foundation = ledger.handovers.findLast(({ round }) => round === 0)?.summary;
  const due = criteriaOf(currentSpec(context)).filter(
    ({ id }) => task.criteria.includes(id) && !ledger.waivers.has(id),
  );
  const values = {
    ...taskValues(context),
    id: task.id,
    title: task.title,
    due: bullets(due.map(criterionLine)),
    others: all.flatMap(({ id, title }) => (id === task.id ? [] : title)).join("; ") || "nothing",
  };
  const last = roundInWorkspace(ledger);
  const needsReview = last && (task.kind === "repair" || task.findings.length > 0);
  const isNeeded = (step: string): boolean =>
    builders.taken.some(
      (each) => each.builder !== builder && task.needs.includes(each.task.id) && step.startsWith(`${each.key}/`),
    );
  return paragraphs(
    context.say(task.kind === "feature" ? "builder-feature" : "builder-repair", values),
    isFirst && context.say("builder", builderValues(context)),
    isFirst && section("From the generator that set the project up", foundation),
    section(
      "From the builders of what it needs",
      bullets(ledger.handovers.filter((each) => isNeeded(each.key)).map(({ summary }) => summary)),
    ),
    handEditsText(context),
    conflictsText(conflicts),
    needsReview && reviewMarkdown(ledger, last, verdictOn(context, last), settings.thresholds),
  );
}

export function obstaclesText(context: RoleContext, task: Task, { conflicts, startFailure }: Obstacles): string {
  return paragraphs(
    context.say("builder-merge", { ...taskValues(context), title: task.title }),
    conflictsText(conflicts),
    section("The merged app does not start", startFailure),
    handEditsText(context),
  );
}
