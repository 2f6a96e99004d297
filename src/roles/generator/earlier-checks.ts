import { INHERITED_SPEC_FILE } from "../../domain/spec/inherited-spec.ts";
import { ownTests, readDeliveredTests, testPath } from "../../export/delivered-tests.ts";
import { GENERATED_LIST } from "../../workspace/generated-files.ts";
import { recordSetAside, type SharedWorkspace, whileWriting } from "../../workspace/user-changes.ts";

/**
 * Does the generator's work in a follow-up, and then undoes whatever it did to the earlier checks and to the tests that
 * stand for them. Only the evaluator amends a check, and a delivery would take such an edit for the owner's.
 */
export async function keepingEarlierChecks(workspace: SharedWorkspace, work: () => Promise<void>): Promise<void> {
  const { journal, checkpoints, dir } = workspace;
  const tests = journal.history.start.repository && (await readDeliveredTests(dir));
  if (!tests) return work();
  const own = await ownTests(tests);
  const generated = tests.checks.map(({ name }) => testPath(name, tests)).filter((path) => !own.includes(path));
  const files = new Set([GENERATED_LIST, INHERITED_SPEC_FILE, ...generated].map((path) => `${tests.folder}/${path}`));
  const isKept = (path: string): boolean => files.has(path) || path.startsWith(`${tests.folder}/checks/`);

  const before = await checkpoints.save();
  try {
    await work();
  } finally {
    if ((await checkpoints.changes(before, await checkpoints.save())).some(isKept))
      await whileWriting(workspace, () =>
        checkpoints.restore(before, { keep: (path) => !isKept(path), onSetAside: recordSetAside(journal) }),
      );
  }
}
