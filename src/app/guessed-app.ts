import type { App, AppSource } from "../domain/ports/app.ts";
import { MANIFEST_FILE } from "../domain/settings/manifest.ts";
import { AppFailure } from "../domain/util/errors.ts";
import { oneLine, someOf } from "../domain/util/text.ts";
import { adviceToWrite, type Guess } from "./detect/detect.ts";
import { answerAt } from "./readiness.ts";

const FIRST_PAGE_MS = 120_000;

/** A server that is up, with no page where people would open it, was started wrongly or needs a start path. */
export async function requireFrontPage(app: App): Promise<void> {
  const { port, pathname, search } = new URL(app.url);
  const outside = await app.network?.portFor({ name: "localhost", port: Number(port) });
  const answer = await answerAt(outside ?? Number(port), decodeURI(pathname) + search, { timeoutMs: FIRST_PAGE_MS });
  if (answer && answer.status < 400) return;
  const advice = answer?.status === 404 ? " If its pages begin elsewhere, give --path, such as --path /admin/." : "";
  throw new AppFailure(`It answers ${answer?.status ?? "nothing"} at ${pathname}.${advice}\n${app.logs()}`);
}

export interface Guessing {
  /** The folder that the user knows the project by. */
  folder: string;
  /** Installs the project with this manifest. */
  install(manifest: string): Promise<AppSource>;
  /** The names of the settings that the user gave the app. */
  given: string[];
  say(text: string): void;
}

/** Tries each guess until one serves its front page. Throws an `AppFailure` with a log and a manifest if none does. */
export async function firstThatStarts(
  guesses: Guess[],
  { folder, install, given, say }: Guessing,
): Promise<{ guess: Guess; source: AppSource }> {
  const failures: string[] = [];
  const unset = guesses[0]?.unset.filter((name) => !given.includes(name)) ?? [];
  const lacks = unset.length > 0 ? ` Its example leaves ${someOf(unset)} to you; give them with --app-env.` : "";
  for (const guess of guesses) {
    const failure = failures.at(-1);
    say(
      failure
        ? `That did not start: ${gistOf(failure)}\nTrying ${guess.summary}.`
        : `There is no ${MANIFEST_FILE}, so trying ${guess.summary}.${lacks}`,
    );
    try {
      const source = await install(guess.manifest);
      const app = await source.launch();
      await requireFrontPage(app).finally(() => app.stop());
      return { guess, source };
    } catch (error) {
      if (!(error instanceof AppFailure)) throw error;
      failures.push(error.message);
    }
  }
  throw new AppFailure(
    `Whetstone took it for ${guesses[0]?.summary}, which may be wrong. ${failures[0]}\n\n` +
      `${lacks} ${adviceToWrite(folder, guesses[0]?.manifest)}`.trimStart(),
  );
}

/** The line of a log that most likely names the cause. */
function gistOf(failure: string): string {
  const [opening = "", ...log] = failure.split("\n");
  const cause = log.findLast((line) => line.includes("--allow-host")) ?? log.find((line) => /error\b/i.test(line));
  return oneLine(cause ?? opening, 400);
}
