import type { ReactNode } from "react";
import { addressOf } from "../../src/domain/views/routes.ts";
import { OpenApp } from "../actions/open-app.tsx";
import { Restore } from "../actions/round-actions.tsx";
import { useRun } from "../data/source.ts";
import { Link } from "../parts/link.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Picture } from "../parts/picture.tsx";
import { ScoreReasons } from "../parts/scores.tsx";
import { Some } from "../parts/some.tsx";
import { Empty } from "../parts/states.tsx";
import { capitalised, roundName, roundWord } from "../words.ts";
import { RoundResult, RoundTags } from "./rounds.tsx";

export function RoundPage({ number }: { number: number }): ReactNode {
  const run = useRun();
  const round = run.rounds[number - 1];
  if (!round) {
    return (
      <div className="sheet">
        <Empty title={`There is no such ${roundWord(run)}`}>
          <Link to={addressOf.round()}>See those that there are.</Link>
        </Empty>
      </div>
    );
  }
  const { isBuilt, startFailure, direction, handover, review, pictures, scores, sweep, measurements } = round;
  const seen = [
    ...measurements,
    ...sweep.map(({ kind, severity, target, detail, decision = "" }) =>
      `${capitalised(severity)}, ${kind}, at ${target}: ${detail} ${decision}`.trim(),
    ),
  ];
  const told = {
    [`Why the designer chose to ${direction?.choice}, after the ${roundWord(run)} before`]: direction?.reason,
    "What the generator says": handover,
    "What the evaluator says": review,
  };
  return (
    <div className="sheet">
      <div className="toolbar">
        <h2>
          {roundName(run, number)} <RoundTags round={round} />
        </h2>
        {isBuilt && !run.isTestOnly && (
          <div className="actions">
            <OpenApp round={number} label={`Open this ${roundWord(run)}'s app`} />
            <Restore round={number} />
            <Link className="button" to={addressOf.changes(number - 1, number)}>
              What it changed
            </Link>
          </div>
        )}
      </div>
      <div className="columns">
        <div>
          <RoundResult round={{ ...round, scores: [] }} />
          {startFailure && <pre className="problem">{startFailure}</pre>}
          {!isBuilt && <p className="quiet">The generator has not handed it over.</p>}
          {Object.entries(told).map(
            ([title, text]) =>
              text && (
                <section key={title}>
                  <h2>{title}</h2>
                  <Markdown text={text} />
                </section>
              ),
          )}
          {scores.length > 0 && (
            <section>
              <h2>
                Scores <small>a model's opinion</small>
              </h2>
              <ScoreReasons round={round} />
            </section>
          )}
          {seen.length > 0 && (
            <section>
              <h2>What the harness measured</h2>
              <Some of={[...new Set(seen)]} first={10}>
                {(shown) => (
                  <ul className="remarks">
                    {shown.map((line) => (
                      <li key={line}>{line}</li>
                    ))}
                  </ul>
                )}
              </Some>
            </section>
          )}
        </div>
        <div className="stack">
          {pictures.map(({ file, caption }) => (
            <Picture key={caption} file={file} caption={capitalised(caption)} />
          ))}
        </div>
      </div>
    </div>
  );
}
