import { join } from "node:path";
import { type Version, Versions } from "../../app/versions.ts";
import type { Step } from "../../domain/checks/steps.ts";
import { DATA_NOT_KEPT } from "../../domain/qa/start-failure.ts";
import { covers, type Loss, lossesBetween, type StoredData, steady, store } from "../../domain/qa/stored-data.ts";
import { AppFailure, Paused } from "../../domain/util/errors.ts";
import { oneLine, someOf } from "../../domain/util/text.ts";
import { bullets, paragraphs } from "../../domain/views/documents.ts";
import { readDeliveredTests } from "../../export/delivered-tests.ts";
import { announce, type BuildContext } from "../context.ts";
import { enter, entriesOf, lookAround, plain, type Seen, type Traces } from "./owner.ts";

const MOST_LOSSES_NAMED = 15;
const TRIAL =
  "The earlier version was given its seed and what its checks enter. Yours was then installed and started on that " +
  "data with no seed, as it will be on the owner's.";
const ADVICE =
  "Add a migration, run by `install` or `start`, that carries every value over, and change no earlier one. Where the " +
  "change has no more use for a value, or converts it, leave the old value in a column or file of its own.";

/** What the earlier version stored and showed. */
interface Earlier {
  entries: Step[][];
  traces: Traces;
  data: StoredData;
  /** The texts that its pages showed, of those in `data` and in the browser's storage. */
  shown: Loss[];
  errors: string[];
}

/** Gives the function that says why a checkpoint would harm the data of the version before it, if it would. */
export function dataGate(context: BuildContext, base: string): (checkpoint: string) => Promise<string | undefined> {
  const { host, checkpoints, liveDir } = context.workspace;
  const versions = new Versions({ ...host, model: undefined }, checkpoints, join(liveDir, "versions"));
  let earlier: Earlier | undefined;
  return async (checkpoint) => {
    announce(context, "starting it on data that the earlier version wrote");
    earlier ??= await versions
      .run(base, (version) => useEarlier(context, base, version))
      .catch((error: unknown) => {
        if (!(error instanceof AppFailure)) throw error;
        throw new Paused(`The earlier version did start, and does not now. Check the network.\n${error.message}`);
      });
    const known = earlier;
    if (known.data.size + known.shown.length === 0) return undefined;
    const problem = await versions
      .run(checkpoint, (version) => problemWith(context, version, known))
      .catch((error: unknown) => {
        if (!(error instanceof AppFailure)) throw error;
        return `It does not start on that data, or not twice. ${error.message}`;
      });
    return problem && paragraphs(`${DATA_NOT_KEPT} ${TRIAL}`, problem, ADVICE);
  };
}

async function useEarlier({ testBed }: BuildContext, base: string, { app, read, keep }: Version): Promise<Earlier> {
  const delivered = await readDeliveredTests(await testBed.copies.codeOf(base));
  const entries = entriesOf(delivered?.checks.map(({ check }) => check) ?? [], delivered?.setups ?? {});
  const traces = await enter(testBed.browser(), app, entries, testBed.signal);
  const first = await read();
  const { text, errors } = await lookAround(testBed.browser(), app, traces, testBed.signal);
  const data = steady(first.data, (await keep()).data);

  const texts = new Map(data);
  for (const { state } of traces.logins) store(texts, "the browser's storage", state.origins);
  const typed = JSON.stringify(entries);
  // What was typed is judged apart from the seed, which a new version may well write anew.
  const shown = [...texts].flatMap(([place, all]) => {
    const values = all.filter((value) => /\p{L}{2}/u.test(value) && text.includes(plain(value)));
    return [true, false].map((side) => ({ place, values: values.filter((each) => typed.includes(each) === side) }));
  });
  return {
    entries: entries.slice(0, traces.entered),
    traces,
    data,
    shown: shown.filter(({ values }) => values.length > 0),
    errors,
  };
}

async function problemWith(
  context: BuildContext,
  { app, read }: Version,
  earlier: Earlier,
): Promise<string | undefined> {
  const { signal } = context.testBed;
  const browser = context.testBed.browser();
  const discards = context.history.ledger.spec?.discards ?? [];
  const isOwed = ({ place }: Loss): boolean => !discards.some((name) => covers(name, place));

  // The second start shows a migration that runs each time.
  await app.restart();
  const seen = await lookAround(browser, app, earlier.traces, signal);
  const log = app.logs();
  const upgraded = await read();
  const lost = lossesBetween(earlier.data, upgraded.data).filter(isOwed);
  if (lost.length > 0) return `These values are gone:\n${listed(lost)}`;

  // The same version on data of its own tells what the old data causes from what the change means to do.
  await app.reset();
  const lacking = (await read()).columns.filter((column) => !upgraded.columns.includes(column));
  if (lacking.length > 0) return `A new database has these columns, and that one lacks them: ${someOf(lacking, 20)}.`;

  const isShownIn = ({ text }: Seen, value: string): boolean => text.includes(plain(value));
  const notIn = (errors: string[], others: string[]): string[] =>
    errors.filter((error) => !others.some((other) => other.replace(/\d+/g, "") === error.replace(/\d+/g, "")));
  const newErrors = notIn(seen.errors, earlier.errors);
  const missed = earlier.shown.filter(isOwed).filter(({ values }) => values.some((value) => !isShownIn(seen, value)));
  if (newErrors.length + missed.length === 0) return undefined;
  const control = await lookAround(browser, app, await enter(browser, app, earlier.entries, signal), signal);
  const errors = notIn(newErrors, control.errors);
  if (errors.length > 0) return `Its pages fail on that data:\n${bullets(errors.slice(0, 10))}\n${log}`;
  const unread = missed
    .map(({ place, values }) => ({ place, values: values.filter((value) => isShownIn(control, value)) }))
    .filter(({ values }) => values.length > 0 && !values.some((value) => isShownIn(seen, value)));
  if (unread.length === 0) return undefined;
  return `Its pages show these when it stored them itself, but not where the earlier version did:\n${listed(unread)}`;
}

function listed(losses: Loss[]): string {
  const quoted = (values: string[]): string[] => values.map((value) => `"${oneLine(value, 60)}"`);
  const lines = losses.map(({ place, values }) => `${place}: ${someOf(quoted(values), 3)}`);
  const more = lines.length > MOST_LOSSES_NAMED ? [`and ${lines.length - MOST_LOSSES_NAMED} more places`] : [];
  return bullets([...lines.slice(0, MOST_LOSSES_NAMED), ...more]);
}
