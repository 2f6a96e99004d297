import { quote } from "shell-quote";
import { type Baseline, NO_TESTS } from "../domain/qa/repository.ts";
import { AppFailure } from "../domain/util/errors.ts";
import { type DeliveredTests, ownTests, readDeliveredTests } from "../export/delivered-tests.ts";
import { announce, type BuildContext } from "./context.ts";

const NO_BASELINE: Baseline = { commands: [], tests: NO_TESTS, failingChecks: [], crashes: [] };

/** Adds to a baseline the Playwright tests that the owner wrote or changed among the delivered ones, as they now run. */
export async function withOwnTests(
  context: BuildContext,
  baseline: Baseline,
  checkpoint: string,
  delivered: DeliveredTests | undefined,
): Promise<Baseline> {
  const command = delivered && (await commandFor(delivered));
  const before = baseline.ownTests;
  if (!command && !before) return baseline;
  if (command) announce(context, `running your own tests in ${delivered.folder}/`);
  const run = !command
    ? NO_TESTS
    : await context.testBed.copies.runTests(checkpoint, [command]).catch((error: unknown) => {
        if (error instanceof AppFailure) return NO_TESTS;
        throw error;
      });
  const titles = [...run.passed, ...run.failed];
  const passedBefore = baseline.tests.passed.filter(
    (title) => !before?.titles.includes(title) || titles.includes(title),
  );
  // A round that was tested already would seem to have deleted a test that came after it. A failure counts anyway.
  const isFirst = ![...context.history.ledger.evidence.values()].some(({ tests }) => tests);
  return {
    ...baseline,
    commands: [...baseline.commands.filter((each) => each !== before?.command), ...(command ? [command] : [])],
    tests: {
      passed: [...new Set([...passedBefore, ...(isFirst ? run.passed : [])])],
      failed: [
        ...baseline.tests.failed.filter((title) => !titles.includes(title)),
        ...run.failed.filter((title) => !passedBefore.includes(title)),
      ],
      log: baseline.tests.log + run.log,
    },
    ownTests: command ? { command, titles } : undefined,
  };
}

/** Holds the rounds to come to the tests that the user wrote or changed during a pause. */
export async function adoptOwnTests(context: BuildContext): Promise<void> {
  const { ledger, start } = context.history;
  if (ledger.handEdits.length === 0 || (start.repository && !ledger.baseline)) return;
  const checkpoint = await context.workspace.checkpoints.save();
  const delivered = await readDeliveredTests(await context.testBed.copies.codeOf(checkpoint));
  if (delivered && !ledger.handEdits.some((file) => file.startsWith(`${delivered.folder}/`))) return;
  const before = ledger.baseline ?? NO_BASELINE;
  const baseline = await withOwnTests(context, before, checkpoint, delivered);
  if (baseline !== before) context.journal.append({ type: "baseline-taken", baseline });
}

async function commandFor(delivered: DeliveredTests): Promise<string | undefined> {
  const files = delivered.files.includes("package.json") ? await ownTests(delivered) : [];
  if (files.length === 0) return undefined;
  // Playwright reads each as a regular expression.
  const filters = files.map((file) => `'/${file.replace(/[\\^$*+?()[\]{}|]/g, "\\$&").replaceAll("'", ".")}'`);
  const report = 'PLAYWRIGHT_JUNIT_OUTPUT_FILE="$TEST_REPORTS/e2e.xml"';
  const test = `${report} npx playwright test --reporter=line,junit ${filters.join(" ")}`;
  return `cd ${quote([delivered.folder])} && npm install && ${test}`;
}
