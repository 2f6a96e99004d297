import { resolve } from "node:path";
import type { QaDetails } from "../../domain/ports/test-results.ts";
import { asListItem, parseCriteria } from "../../domain/spec/criteria-list.ts";
import type { History } from "../../domain/state/history.ts";
import { verdictInWorkspace } from "../../domain/state/status.ts";
import { loadSettings } from "../../run/input/settings.ts";
import { readUserFile } from "../../run/input/user-files.ts";
import type { NewRun } from "../../run/run.ts";
import { type TestRequest, targetOf } from "./request.ts";

/** The run that tests an app against criteria: those in a file, or a list of them. `about` is what it is for. */
export async function qaRun(
  request: TestRequest,
  criteria: string | readonly string[],
  about?: string,
): Promise<NewRun> {
  const file = typeof criteria === "string" ? resolve(request.cwd, criteria) : undefined;
  const target = { ...(await targetOf(request, file ? [file] : [])), about };
  const text = file ? readUserFile(file, "criteria") : [criteria].flat().map(asListItem).join("\n");
  const brief = parseCriteria(text, file ?? "The list").join("\n");
  const given = { ...request.settings, mode: "qa", rounds: request.settings.rounds ?? 1 };
  return { brief, target, settings: loadSettings(request, given, request.config) };
}

export function qaDetails(history: History): QaDetails {
  const { criteria, blockers, knownIssues } = verdictInWorkspace(history);
  return {
    verdicts: criteria.map(({ criterion: { id, text }, standing, why }) => ({ id, text, standing, why })),
    findings: [...blockers, ...knownIssues],
  };
}
