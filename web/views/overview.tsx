import type { ReactNode } from "react";
import { counted, duration, oneLine } from "../../src/domain/util/text.ts";
import { mergeCommand } from "../../src/domain/views/merge-command.ts";
import type { Item } from "../../src/domain/views/overview.ts";
import { headlineOf } from "../../src/domain/views/plain-reason.ts";
import { addressOf, LATEST } from "../../src/domain/views/routes.ts";
import type { ShownStanding } from "../../src/domain/views/types.ts";
import { markInWords, RemoveMark } from "../actions/marks.tsx";
import { BringBack } from "../actions/round-actions.tsx";
import { useRun, useSource } from "../data/source.ts";
import { Blade } from "../parts/blade.tsx";
import { Filmstrip } from "../parts/filmstrip.tsx";
import { Fold } from "../parts/fold.tsx";
import { Link } from "../parts/link.tsx";
import { Phases } from "../parts/phases.tsx";
import { Picture } from "../parts/picture.tsx";
import { ScoreCharts } from "../parts/scores.tsx";
import { Sign } from "../parts/signs.tsx";
import { Some } from "../parts/some.tsx";
import { WithCode } from "../parts/states.tsx";
import { Timeline } from "../parts/timeline.tsx";
import { capitalised, dateAndTime, isDesign, roundName, roundWord } from "../words.ts";

const LONGEST_BRIEF = 360;
const LONGEST_HEADLINE = 220;
const SIGNS: Partial<Record<Item["tone"], ShownStanding>> = {
  good: "proved",
  chosen: "proved",
  bad: "failed",
  open: "unverified",
  opinion: "judged",
};

/** Does it work, what should I look at, and what did it cost? */
export function Overview(): ReactNode {
  const run = useRun();
  const { summary, brief, spent, activeMs } = run.overview;
  const { headline, advice } = headlineOf(summary.reason);
  return (
    <>
      <div className={`slab on-stone is-${run.isWaiting ? "waiting" : summary.outcome}`}>
        <div>
          <h2 className="reason">{capitalised(oneLine(headline, LONGEST_HEADLINE))}</h2>
          {headline.length > LONGEST_HEADLINE || advice.length > LONGEST_BRIEF ? (
            <Whole summary="All of the reason" text={summary.reason} />
          ) : (
            advice && (
              <p className="brief">
                <WithCode text={advice} />
              </p>
            )
          )}
          <p className="brief">
            <b>Brief</b> {oneLine(brief, LONGEST_BRIEF)}
          </p>
          {brief.length > LONGEST_BRIEF && <Whole summary="The whole brief" text={brief} />}
          <p className="brief">
            <b>Spent</b> {spent} in {duration(activeMs)}, {counted(summary.rounds, roundWord(run))}
          </p>
          {summary.outcome === "running" && <Following />}
          {isDesign(run) ? <Filmstrip /> : <Blade />}
        </div>
        {run.cover ? (
          <Picture {...run.cover} />
        ) : (
          <p className="no-picture">
            There is no picture of the app{summary.outcome === "running" ? " yet. QA takes one." : "."}
          </p>
        )}
      </div>
      <div className="sheet columns">
        <div>
          <Sections />
          <FromYou />
          <ScoreCharts />
        </div>
        <div>
          <section>
            <h2>Time and cost</h2>
            <p className="cap">
              <meter
                aria-label="Spend against the cap"
                max={run.budget}
                high={run.budget * 0.85}
                optimum={0}
                value={summary.spendUsd}
              />
              {spent}
            </p>
            <Timeline />
            <Phases />
          </section>
          <Facts />
        </div>
      </div>
    </>
  );
}

function Following(): ReactNode {
  const { timeline, transcripts } = useRun();
  const { subject = transcripts.at(-1)?.name } =
    timeline.spans.findLast(({ lane }) => lane !== "harness" && lane !== "waiting") ?? {};
  return (
    subject && (
      <p className="brief">
        <b>Now</b> <Link to={addressOf.transcript(subject, LATEST)}>Follow the latest conversation</Link>
      </p>
    )
  );
}

function Whole({ summary, text }: { summary: string; text: string }): ReactNode {
  return (
    <Fold summary={summary}>
      <p className="verbatim">{text}</p>
    </Fold>
  );
}

/** The sections that the command line prints, with what needs a look first. Spend has its own column. */
function Sections(): ReactNode {
  const { overview, mode } = useRun();
  const isProved = ({ items }: { items: Item[] }): number => Number(items[0]?.tone === "good");
  const sections = overview.sections
    .filter(({ title }) => title !== "Spend")
    .sort((first, second) => isProved(first) - isProved(second));
  if (sections.length === 0) {
    return (
      <section>
        <h2>Nothing is tested</h2>
        <p className="quiet">
          {mode === "solo"
            ? "A solo run has no spec and no QA."
            : "What is proved and what fails shows here as the run gets to it."}{" "}
          The <Link to={addressOf.transcript()}>transcripts</Link> show the work.
        </p>
      </section>
    );
  }
  return sections.map(({ title, items }) => (
    <section key={title}>
      <h2>{title}</h2>
      <Some of={items} first={items[0]?.tone === "good" ? 4 : 8}>
        {(shown) => (
          <ul className="items">
            {shown.map((item, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: two items can say the same
              <ItemOf key={index} {...item} />
            ))}
          </ul>
        )}
      </Some>
    </section>
  ));
}

function ItemOf({ tone, text, detail, address, restores }: Item): ReactNode {
  const { act } = useSource();
  return (
    <li>
      {SIGNS[tone] ? <Sign cell={SIGNS[tone]} /> : <span className={`sign is-${tone}`} />}
      {restores && act ? (
        <div>
          {detail} <BringBack checkpoint={restores} />
        </div>
      ) : (
        <div>
          {address ? <Link to={address}>{text}</Link> : text}
          {detail && <small>{oneLine(detail, 300)}</small>}
        </div>
      )}
    </li>
  );
}

function FromYou(): ReactNode {
  const run = useRun();
  if (run.notes.length + run.marks.length === 0) return null;
  return (
    <section>
      <h2>Your notes and marks</h2>
      <ul className="remarks">
        {run.notes.map(({ id, at, text }) => (
          <li key={id}>
            <span className="verbatim">{text}</span>
            <small>{dateAndTime(at)}</small>
          </li>
        ))}
        {run.marks.map((mark) => (
          <li key={`${mark.round} ${markInWords(mark)}`}>
            <Link
              to={
                mark.about === "verdict" ? addressOf.criterion(mark.criterion, mark.round) : addressOf.round(mark.round)
              }
            >
              {roundName(run, mark.round)}: {markInWords(mark)}
            </Link>
            <small>{mark.reason}</small>
            <RemoveMark mark={mark} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function Facts(): ReactNode {
  const { run, report } = useSource();
  const { summary, startedAt, startCommand, change, fallbackModels, isDemo } = run.overview;
  const fallback = fallbackModels.length > 0 ? `, falling back to ${fallbackModels.join(", ")}` : "";
  const facts = {
    App: <code>{summary.dir}</code>,
    Start: startCommand && <code>{startCommand}</code>,
    Branch: change?.branch && <code>{change.branch}</code>,
    Merge: change?.branch && <code>{mergeCommand({ ...change, branch: change.branch })}</code>,
    Run: `${summary.run}, in ${run.mode} mode`,
    Model: isDemo ? "Scripted, and its spend is pretend. All else is live." : `${run.model}${fallback}`,
    Started: dateAndTime(startedAt),
    "Last work": dateAndTime(run.lastWorkAt),
    Deadline: run.deadline && dateAndTime(run.deadline),
    Report:
      report &&
      [
        `Written ${dateAndTime(report.writtenAt)}.`,
        ...(report.leftOut.length > 0
          ? [...report.leftOut, "The dashboard has it all: whetstone ui"]
          : ["Nothing was left out."]),
      ].join(" "),
  };
  return (
    <section>
      <h2>About this run</h2>
      <dl className="facts">
        {Object.entries(facts)
          .filter(([, fact]) => fact)
          .map(([label, fact]) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{fact}</dd>
            </div>
          ))}
      </dl>
    </section>
  );
}
