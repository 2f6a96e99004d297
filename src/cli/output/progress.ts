import { scoresLine } from "../../domain/qa/critique.ts";
import { startProblem } from "../../domain/qa/start-failure.ts";
import { showsBug } from "../../domain/qa/verdict.ts";
import { modelsInWords } from "../../domain/settings/role-models.ts";
import { criteriaOf } from "../../domain/spec/spec.ts";
import { builderOfStep } from "../../domain/spec/task.ts";
import type { Event } from "../../domain/state/events.ts";
import type { History } from "../../domain/state/history.ts";
import { evidenceOn } from "../../domain/state/ledger.ts";
import { dollars } from "../../domain/state/spend.ts";
import { AIMS_IN_WORDS, describeActivity, doingNow, verdictOfRound } from "../../domain/state/status.ts";
import { counted, oneLine } from "../../domain/util/text.ts";
import { SCRIPTED_NOTICE } from "./last-screen.ts";
import { colorsFor, duration, plain } from "./terminal.ts";

export interface Progress {
  open(history: History): void;
  event(event: Event, history: History): void;
  close(): void;
}

/** In a terminal, milestones scroll past above one live line. In a pipe, everything is a plain line. */
export async function showProgress(stream: NodeJS.WriteStream, hint: string): Promise<Progress> {
  const { dim, bold } = colorsFor(stream);
  const isTerminal = stream.isTTY && process.env.TERM !== "dumb";
  const live = isTerminal ? (await import("log-update")).createLogUpdate(stream, { showCursor: true }) : undefined;
  const print = (line: string): void => void (live ? live.persist(line) : stream.write(`${line}\n`));
  let ticker: NodeJS.Timeout | undefined;
  const draw = (history: History): void =>
    live?.(`${bold(gauges(history))}\n${dim(plain(oneLine(doingNow(history), (stream.columns || 80) - 1)))}`);

  return {
    open(history) {
      const { start, settings } = history;
      print(`Run ${start.id} in ${plain(start.dir)}`);
      print(start.demo ? SCRIPTED_NOTICE : `Model ${plain(modelsInWords(settings))}, ${settings.mode} mode.`);
      const until = history.deadline ? `, and the deadline ${new Date(history.deadline).toLocaleString()}` : "";
      print(`The cap is ${dollars(settings.budget)}${until}. ${hint}`);
      const { withheld = [] } = start.repository ?? {};
      if (withheld.length > 0)
        print(
          `The run goes without your local contents of ${plain(oneLine(withheld.join(", "), 300))}: they are private.`,
        );
      print(`To watch it in a browser: whetstone ui ${start.id}`);
      if (live) ticker = setInterval(() => draw(history), 250).unref();
    },
    event(event, history) {
      const news = milestone(event, history);
      const line = news ?? (!live && event.type === "activity" ? describeActivity(event) : undefined);
      if (line) print(`${dim(live ? duration(elapsed(history)).padStart(11) : `[${gauges(history)}]`)} ${plain(line)}`);
    },
    close() {
      clearInterval(ticker);
      live?.clear();
      live?.done();
    },
  };
}

const elapsed = ({ activeMs, lastWorkAt }: History): number => activeMs + Math.max(0, Date.now() - lastWorkAt);

function gauges(history: History): string {
  const round = history.ledger.rounds.length;
  const spend = `${dollars(history.spend.usd)} of ${dollars(history.settings.budget)}`;
  return [round > 0 ? `round ${round}` : "start", duration(elapsed(history)), spend].join(" · ");
}

function milestone(event: Event, history: History): string | undefined {
  switch (event.type) {
    case "spec-written": {
      const { name, features } = event.spec;
      if (event.extras) return `The spec has grown by ${counted(event.extras, "story", "stories")}`;
      if (event.notesApplied)
        return `The spec has taken in your notes, and has ${criteriaOf(event.spec).length} criteria`;
      if (event.spec.contracts)
        return `The contract has ${counted(event.spec.contracts.at(-1)?.criteria.length ?? 0, "line")}`;
      const stories = counted(criteriaOf(event.spec).length, "story", "stories");
      return `Planned "${oneLine(name, 60)}": ${counted(features.length, "feature")}, ${stories}`;
    }
    case "task-taken":
      return `Builder ${event.builder} takes ${oneLine(event.task.title, 100)}`;
    case "copy-updated": {
      const paths = event.conflicts.flatMap(({ path, kind }) => (kind === "lock" ? [] : path));
      return paths.length > 0
        ? `Builder ${event.builder} has conflicts to resolve in ${oneLine(paths.join(", "), 100)}`
        : undefined;
    }
    case "merged":
      return `Merged from builder ${event.builder}: ${oneLine(event.title, 100)}`;
    case "handed-over":
      if (builderOfStep(event.key)) return undefined;
      return `${event.round > 0 ? `Round ${event.round} built` : "Set up"}: ${oneLine(event.summary, 100)}`;
    case "built":
      return (
        event.startFailure &&
        `Round ${event.round} ${startProblem(event.startFailure)}: ${oneLine(event.startFailure, 100)}`
      );
    case "finding-filed":
      return `Found ${event.finding.id}: ${oneLine(event.finding.title, 100)}`;
    case "round-reviewed": {
      const { counts, criteria } = verdictOfRound(history, history.ledger.rounds[event.round - 1]);
      return criteria.length > 0
        ? `Round ${event.round} tested: ${counts.passed} of ${criteria.length} criteria pass`
        : undefined;
    }
    case "round-started":
      return event.stage && `Round ${event.round} works on ${oneLine(event.stage.title, 80)}`;
    case "improvement-started":
      return `Round ${history.ledger.accepted} passed, and is kept. Round ${event.round} begins the ${AIMS_IN_WORDS[event.aim]}`;
    case "talked":
      return event.talk.answer.agreed
        ? "The contract is agreed"
        : `The evaluator rejects the contract: ${oneLine(event.talk.answer.reason, 100)}`;
    case "check-replayed": {
      const { rounds, checks } = history.ledger;
      const passedBefore =
        evidenceOn(history.ledger, rounds.at(-2)?.checkpoint).results.get(event.check)?.status === "passed";
      const isRegression = passedBefore && event.checkpoint === rounds.at(-1)?.checkpoint && showsBug(event.result);
      return isRegression
        ? `Regression: "${oneLine(checks.get(event.check)?.check.title ?? "", 80)}" no longer holds`
        : undefined;
    }
    case "direction-chosen":
      return `Iteration ${event.round} will ${event.direction.choice}: ${oneLine(event.direction.reason, 100)}`;
    case "critiqued":
      return `Iteration ${event.critique.round} scores ${scoresLine(event.critique)}`;
    case "baseline-taken":
      return `Before the change, ${event.baseline.tests.passed.length} of the repository's tests pass and ${event.baseline.tests.failed.length} fail`;
    case "warned":
      return event.text;
    case "noted":
      return `Your note: ${oneLine(event.text, 100)}`;
    case "waived":
      return `${event.criterion} is waived`;
    case "unwaived":
      return `${event.criterion} counts again`;
    case "edited-by-hand":
      return `Keeping your edits to ${oneLine(event.files.join(", "), 100)}`;
    case "fell-back":
      return `The ${event.role} falls back from ${event.from} to ${event.to}: ${oneLine(event.reason, 80)}`;
    case "restored":
      return `Round ${event.round} is back in the workspace`;
    case "waiting":
      return describeActivity(event);
    default:
      return undefined;
  }
}
