import fc from "fast-check";
import { expect, test } from "vitest";
import { noBuilders } from "../state/builders.ts";
import { Thresholds } from "./rubric.ts";
import { nextTask, tasksOf } from "./sharing.ts";

const featureOf = (number, stories, needs) => ({
  title: `Feature ${number}`,
  needs,
  criteria: Array.from({ length: stories }, (_, index) => ({ id: `F${number}.${index + 1}`, source: "brief" })),
});

/** `owners` gives the builder of each feature that has been built and tested. */
function tasksFor(features, { owners = [], failed = [], builders = 3, ...verdict } = {}) {
  const state = noBuilders();
  for (const [index, builder] of owners.entries()) {
    const criteria = features[index].criteria.map(({ id }) => id);
    state.taken.push({ builder, task: { criteria } });
    for (const id of criteria) state.reviewed.add(id);
  }
  const standingOf = (id) => (failed.includes(id) ? "failed" : state.reviewed.has(id) ? "passed" : "unverified");
  const criteria = features
    .flatMap((feature) => feature.criteria)
    .map((criterion) => ({ criterion, standing: standingOf(criterion.id) }));
  return tasksOf({
    spec: { features },
    verdict: { criteria, blockers: [], knownIssues: [], crashes: [], brokenTests: [], ...verdict },
    thresholds: Thresholds.parse({}),
    state,
    builders,
  });
}

const THREE = [featureOf(1, 2), featureOf(2, 2), featureOf(3, 2)];

test("whatever the planner says that features need, each is taken once, after the earlier ones that it names", () => {
  const named = fc.array(
    fc.nat(8).map((number) => ` feature ${number}`),
    { maxLength: 3 },
  );
  const drafts = fc.array(fc.tuple(fc.integer({ min: 1, max: 5 }), named), { minLength: 2, maxLength: 8 });
  fc.assert(
    fc.property(drafts, fc.integer({ min: 1, max: 4 }), (all, builders) => {
      let open = tasksFor(all.map(([stories, needs], index) => featureOf(index + 1, stories, needs)));
      const [running, ended] = [[], []];
      while (open.length > 0) {
        const waiting = open.filter((task) => !running.some((each) => each.task === task));
        const busy = running.map(({ builder }) => builder);
        const next = running.length < builders && nextTask(waiting, open, busy);
        if (next) {
          const number = Number(next.task.id.slice(1));
          const earlier = all[number - 1][1].map((title) => Number(title.slice(9))).filter((n) => n > 0 && n < number);
          expect(ended).toEqual(expect.arrayContaining(earlier.map((n) => `F${n}`)));
          expect(busy).not.toContain(next.builder);
          expect(next.builder).toBeLessThanOrEqual(builders);
          running.push(next);
        } else {
          const { task } = running.shift();
          ended.push(task.id);
          open = open.filter((each) => each !== task);
        }
      }
      expect(ended).toHaveLength(all.length);
    }),
    { seed: 1 },
  );
});

test("a small feature that a long one waits for goes first", () => {
  const tasks = tasksFor([featureOf(1, 4), featureOf(2, 1), featureOf(3, 5, ["Feature 2"])]);
  expect(nextTask(tasks, tasks, []).task.id).toBe("F2");
});

test("one cause is one builder's to repair, and goes to the one who built the feature", () => {
  const blockers = [{ id: "B1", criterion: "F3.1", alsoBreaks: ["F1.1"] }];
  expect(tasksFor(THREE, { owners: [1, 2, 3], blockers, failed: ["F1.1", "F2.2", "F3.1"] })).toMatchObject([
    { builder: 2, criteria: ["F2.2"], findings: [] },
    { builder: 3, criteria: ["F1.1", "F3.1"], findings: ["B1"] },
  ]);
});

test("repairs are spread when one builder wrote all that is wrong, and known issues stay together by file", () => {
  const failed = THREE.flatMap(({ criteria }) => criteria.map(({ id }) => id));
  expect(tasksFor(THREE, { owners: [1, 1, 1], failed }).map(({ criteria }) => criteria.length)).toEqual([2, 2, 2]);
  const knownIssues = ["a.js", "b.js", "a.js"].map((file, index) => ({ id: `B${index + 1}`, file }));
  expect(tasksFor(THREE, { owners: [1, 2, 3], knownIssues }).map(({ findings }) => findings)).toEqual([
    ["B1", "B3"],
    ["B2"],
  ]);
});

test("a low score is a task of its own, unless the bugs explain it", () => {
  const scored = (low) =>
    Object.fromEntries(
      ["depth", "functionality", "design", "code"].map((name) => [name, { score: name === low ? 1 : 9 }]),
    );
  const general = (low) =>
    tasksFor(THREE, { owners: [1, 2, 3], failed: ["F2.1"], scores: scored(low) }).filter(({ isGeneral }) => isGeneral);
  expect([general("design").length, general("functionality").length]).toEqual([1, 0]);
});

test("features that are added after a pass are shared out, and a lone one is left to the generator", () => {
  expect(tasksFor(THREE, { owners: [1] }).map(({ id, kind }) => `${kind} ${id}`)).toEqual(["feature F2", "feature F3"]);
  expect(tasksFor(THREE, { owners: [1, 2] })).toEqual([]);
});
