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
  /** `AGENTS.md`, `CLAUDE.md` and the latest commit subjects, as they stood. */
  conventions: z.string(),
  workspace: z.string(),
  /** The copy before anything was changed. */
  base: z.string(),
});
export type Repository = z.infer<typeof Repository>;

/** One run of the repository's own tests. A command that writes no report counts as one test. */
export const TestRun = z.object({ passed: z.array(z.string()), failed: z.array(z.string()), log: z.string() });
export type TestRun = z.infer<typeof TestRun>;

/** How things stood before the change. What passed then must still pass, and what failed then does not block. */
export const Baseline = z.object({
  /** Fixed here, so that the generator cannot pass by changing them. */
  commands: z.array(z.string()),
  tests: TestRun,
  failingChecks: z.array(Check),
  crashes: z.array(z.string()),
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
