// How a round's work is cut into tasks, and which builder takes which.
import { isEarlier, type Spec } from "../spec/spec.ts";
import type { Task } from "../spec/task.ts";
import type { BuildersState } from "../state/builders.ts";
import { criteriaBrokenBy } from "./finding.ts";
import { shortfall, type Thresholds } from "./rubric.ts";
import type { Verdict } from "./verdict.ts";

type Share = Pick<Task, "criteria" | "findings" | "isGeneral" | "builder">;

export interface OpenWork {
  spec: Spec;
  /** On the round that the workspace holds, for all that is due now. */
  verdict: Verdict;
  thresholds: Thresholds;
  state: BuildersState;
  builders: number;
}

/** A task for each feature that is still to be built, then at most one share of the repairs for each builder. */
export function tasksOf(work: OpenWork): Task[] {
  const features = featureTasks(work);
  const tasks = [...features, ...repairTasks(work, features)];
  // Sharing gains nothing here, unless a builder already knows the code.
  return tasks.length === 1 && tasks[0]?.builder === undefined ? [] : tasks;
}

function builderOf({ taken }: BuildersState, criteria: string[]): number | undefined {
  return taken.findLast(({ task }) => task.criteria.some((id) => criteria.includes(id)))?.builder;
}

function featureTasks({ spec, verdict, state }: OpenWork): Task[] {
  const isOpen = (id: string): boolean =>
    (!state.reviewed.has(id) || state.unfinished.has(id)) &&
    verdict.criteria.some(({ criterion, standing }) => criterion.id === id && !["passed", "waived"].includes(standing));
  const plain = (title: string): string => title.trim().toLowerCase();
  const tasks: Task[] = [];
  for (const [index, feature] of spec.features.entries()) {
    const criteria = feature.criteria.map(({ id }) => id).filter(isOpen);
    if (criteria.length === 0 || isEarlier(feature)) continue;
    // Only an earlier feature can be waited for, so no two wait for each other.
    const needed = (feature.needs ?? []).map(plain);
    tasks.push({
      id: `F${index + 1}`,
      kind: "feature",
      title: feature.title,
      criteria,
      findings: [],
      needs: tasks
        .filter(({ id, title }) => needed.includes(plain(title)) || needed.includes(plain(id)))
        .map(({ id }) => id),
      builder: builderOf(state, criteria),
    });
  }
  return tasks;
}

/** What is wrong with one feature or one file stays together, since it often has one cause. */
function repairShares({ spec, verdict, thresholds, state }: OpenWork, features: Task[]): Share[] {
  const groups = [...spec.features, ...(spec.contracts ?? [])].flatMap(({ criteria }) => {
    const ids = criteria.map(({ id }) => id);
    // What the builders added beyond the spec is listed as one feature, and has nothing in common.
    return criteria[0]?.source === "generator" ? ids.map((id) => [id]) : [ids];
  });
  const shares = new Map<string, Share>();
  const shareOf = (criterion?: string, file = ""): Share => {
    const unbuilt = features.find(({ criteria }) => criterion && criteria.includes(criterion));
    const group = groups.find((ids) => criterion && ids.includes(criterion));
    const name = group?.join() ?? file;
    if (unbuilt) return unbuilt;
    const share = shares.get(name) ?? { criteria: [], findings: [], builder: group && builderOf(state, group) };
    shares.set(name, share);
    return share;
  };
  for (const { id, criterion, file } of [...verdict.blockers, ...verdict.knownIssues])
    shareOf(criterion, file).findings.push(id);
  for (const { criterion, standing } of verdict.criteria) {
    if (standing !== "failed") continue;
    const cause = verdict.blockers.find((finding) => criteriaBrokenBy(finding).includes(criterion.id));
    const { criteria } = cause ? shareOf(cause.criterion, cause.file) : shareOf(criterion.id);
    if (!criteria.includes(criterion.id)) criteria.push(criterion.id);
  }
  // The scores of an app that lacks features say little, and functionality rises as the bugs are repaired.
  const wanted = shares.size > 0 ? { ...thresholds, functionality: 0 } : thresholds;
  const missesScore = verdict.scores && shortfall(verdict.scores, wanted) > 0 && features.length === 0;
  if (missesScore || verdict.crashes.length + verdict.brokenTests.length > 0) shareOf().isGeneral = true;
  return [...shares.values()];
}

/** Each share goes to the builder who knows it, unless that one would have much more to do than the others. */
function repairTasks(work: OpenWork, features: Task[]): Task[] {
  const sizeOf = ({ criteria, findings, isGeneral }: Share): number =>
    Math.max(criteria.length, findings.length) + (isGeneral ? 2 : 0);
  const shares = repairShares(work, features).sort((first, second) => sizeOf(second) - sizeOf(first));
  const total = (some: Share[]): number => some.reduce((sum, share) => sum + sizeOf(share), 0);
  const fair = Math.max(2, Math.ceil(total(shares) / work.builders));
  const loads = Array.from({ length: work.builders }, (): Share[] => []);
  const spare: Share[] = [];
  for (const share of shares) {
    const own = loads[(share.builder ?? 0) - 1];
    (own && (own.length === 0 || total([...own, share]) <= fair) ? own : spare).push(share);
  }
  for (const share of spare) loads.reduce((least, load) => (total(load) < total(least) ? load : least)).push(share);

  return loads.flatMap((load, index): Task[] => {
    if (load.length === 0) return [];
    const [criteria, findings] = [load.flatMap((each) => each.criteria), load.flatMap((each) => each.findings)];
    const isGeneral = load.some((each) => each.isGeneral);
    const title = `repairs of ${[...findings, ...criteria, ...(isGeneral ? ["the app as a whole"] : [])].join(", ")}`;
    const builder = load.some((each) => each.builder === index + 1) ? index + 1 : undefined;
    return [{ id: `repairs-${index + 1}`, kind: "repair", title, criteria, findings, isGeneral, needs: [], builder }];
  });
}

/**
 * The next task to begin, and its builder. `open` are the tasks that have not ended, and `waiting` those of them that
 * nobody has taken. The longest chain of work goes first, so that the builders end at about the same time.
 */
export function nextTask(waiting: Task[], open: Task[], busy: number[]): { task: Task; builder: number } | undefined {
  const chains = new Map<string, number>();
  for (const task of open.toReversed()) {
    const after = open.filter(({ needs }) => needs.includes(task.id)).map(({ id }) => chains.get(id) ?? 0);
    chains.set(task.id, task.criteria.length + Math.max(0, ...after));
  }
  const rank = ({ id, builder }: Task): number => (builder ? Number.MAX_SAFE_INTEGER : (chains.get(id) ?? 0));
  const [task] = waiting
    .filter(({ needs, builder = 0 }) => !busy.includes(builder) && !open.some(({ id }) => needs.includes(id)))
    .sort((first, second) => rank(second) - rank(first));
  let free = 1;
  while (busy.includes(free)) free += 1;
  return task && { task, builder: task.builder ?? free };
}
