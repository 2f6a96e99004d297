import { z } from "zod";
import type { Crew, Job } from "../domain/ports/crew.ts";
import type { CustomJob, CustomMode } from "../domain/ports/custom-mode.ts";
import type { Ending } from "../domain/state/outcome.ts";
import { Outcome } from "../domain/state/outcome.ts";
import { verdictInWorkspace, whatIsUnmet } from "../domain/state/status.ts";
import { UsageError } from "../domain/util/errors.ts";
import type { Journal } from "../journal/journal.ts";

const CustomEnding = z.object({ outcome: Outcome, reason: z.string() });

/** The crew's calls that are not durable steps, and so take no key. */
const KEYLESS = ["conclude", "crown", "finalists"];

/** Runs a user's mode under the rules that the built-in ones keep by themselves. */
export async function runCustomMode(
  mode: CustomMode,
  crew: Crew,
  job: Job,
  { journal, signal }: { journal: Journal; signal: AbortSignal },
): Promise<Ending> {
  const keys = new Set<string>();
  let working: { key: string; done: Promise<unknown> } | undefined;
  let isCrowned = false;

  function inTurn<Result>(key: unknown, work: () => Promise<Result>): Promise<Result> {
    const misuse = (what: string): UsageError => new UsageError(`The mode "${mode.name}" ${what}`);
    signal.throwIfAborted();
    if (typeof key !== "string" || !key) throw misuse("left out a key. Each call takes one as its first argument.");
    // A loop over one key would get the recorded result for ever, and never wait or spend enough to be stopped.
    if (keys.has(key)) throw misuse(`used the key "${key}" twice. Give each call its own, such as "round-2/build".`);
    if (working) throw misuse(`began "${key}" before "${working.key}" had ended. Await each call.`);
    keys.add(key);
    isCrowned = false;
    const done = work().finally(() => (working = undefined));
    working = { key, done };
    return done;
  }

  const guarded = mapValues(crew, (role) =>
    mapValues(role, (call: (...args: unknown[]) => Promise<unknown>, name) =>
      KEYLESS.includes(name) ? call : (...args: unknown[]) => inTurn(args[0], () => call(...args)),
    ),
  );
  guarded.critic.crown = async (best) => {
    const ending = await crew.critic.crown(best);
    isCrowned = ending.outcome === "passed";
    return ending;
  };
  // The user's own work may call the crew, so it does not wait its turn.
  const ownKeys = new Set<string>();
  const step: CustomJob["step"] = async (key, work) => {
    signal.throwIfAborted();
    if (ownKeys.has(key)) throw new UsageError(`The mode "${mode.name}" used the key "${key}" twice.`);
    ownKeys.add(key);
    return journal.step(`own/${key}`, z.any(), async () => work());
  };

  // A call that the mode left behind must not outlive the journal.
  const returned = await Promise.resolve()
    .then(() => mode.run(guarded, { ...job, step, signal }))
    .finally(() => working?.done.catch(() => {}));
  signal.throwIfAborted();
  const ending = CustomEnding.safeParse(returned).data;
  if (!ending) {
    throw new UsageError(`The mode "${mode.name}" returned no { outcome, reason }. Return referee.conclude(reviews).`);
  }
  const verdict = verdictInWorkspace(journal.history);
  if (ending.outcome !== "passed" || verdict.passed || isCrowned) return ending;
  return { outcome: "failed", reason: `The mode "${mode.name}" claimed a pass, but ${whatIsUnmet(verdict)}.` };
}

// biome-ignore lint/suspicious/noExplicitAny: each role has calls of its own, and each call its own arguments.
function mapValues<Whole extends object>(whole: Whole, change: (value: any, name: string) => unknown): Whole {
  return Object.fromEntries(Object.entries(whole).map(([name, value]) => [name, change(value, name)])) as Whole;
}
