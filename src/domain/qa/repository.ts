import { z } from "zod";
import { Check } from "../checks/check.ts";

/** The user's repository, where a run changes one. The run itself works on a copy. */
export const Repository = z.object({
  root: z.string(),
  /** The part that was copied, with its closing slash: a subfolder that has a manifest of its own, or else "". */
  prefix: z.string(),
  /** The subfolder of the copy that the user pointed at. */
  focus: z.string(),
  head: z.string(),
  /** Files of the copy that differed from `head`. */
  uncommitted: z.array(z.string()),
  /** Those of them that the user had not added to git. */
  untracked: z.array(z.string()).optional(),
  /** Files whose local contents are private, and were left out of the copy. */
  withheld: z.array(z.string()).optional(),
  /** An earlier run's checks were committed at some time, whether or not they are still there. */
  hadChecks: z.boolean().optional(),
  /** `AGENTS.md`, `CLAUDE.md` and the latest commit subjects, as they stood. */
  conventions: z.string(),
  workspace: z.string(),
  /** The copy before anything was changed. */
  base: z.string(),
});
export type Repository = z.infer<typeof Repository>;

/** A change, as it lies in the user's repository. */
export const DeliveredBranch = z.object({
  branch: z.string(),
  /** It lies above the user's uncommitted work, or writes a file that holds some. */
  isOnUncommitted: z.boolean().optional(),
  /** Withheld files whose local contents its edits do not fit, by their paths from the repository's root. */
  clashes: z.array(z.string()).optional(),
});
export type DeliveredBranch = z.infer<typeof DeliveredBranch>;

/** One run of the repository's own tests. A command that writes no report counts as one test. */
export const TestRun = z.object({ passed: z.array(z.string()), failed: z.array(z.string()), log: z.string() });
export type TestRun = z.infer<typeof TestRun>;

export const NO_TESTS: TestRun = { passed: [], failed: [], log: "" };

/** Where a follow-up found a check: its path in the tests' folder, and the name that it was delivered under. */
const EarlierCheck = z.object({ id: z.string(), criterion: z.string(), path: z.string(), name: z.string() });
export type EarlierCheck = z.infer<typeof EarlierCheck>;

/** How things stood before the change. What passed then must still pass, and what failed then does not block. */
export const Baseline = z.object({
  /** Fixed here, so that the generator cannot pass by changing them. */
  commands: z.array(z.string()),
  tests: TestRun,
  failingChecks: z.array(Check),
  crashes: z.array(z.string()),
  earlierChecks: z.array(EarlierCheck).optional(),
  /** The one of `commands` that runs the owner's tests among the delivered ones, and the tests that it found. */
  ownTests: z.object({ command: z.string(), titles: z.array(z.string()) }).optional(),
});
export type Baseline = z.infer<typeof Baseline>;

/** A test that is gone counts as broken, or deleting it would be a fix. */
export function brokenTests(baseline: Baseline | undefined, now: TestRun | undefined): string[] {
  if (!baseline || !now) return [];
  const [passed, knownToFail] = [new Set(now.passed), new Set(baseline.tests.failed)];
  return [
    ...new Set([
      ...baseline.tests.passed.filter((name) => !passed.has(name)),
      ...now.failed.filter((name) => !knownToFail.has(name)),
    ]),
  ];
}
