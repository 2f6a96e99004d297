import type { ReactNode } from "react";
import { addressOf } from "../../src/domain/views/routes.ts";
import type { ShownStanding } from "../../src/domain/views/types.ts";
import { useRun } from "../data/source.ts";
import { STANDING_WORDS } from "../words.ts";
import { Link } from "./link.tsx";
import { Sign } from "./signs.tsx";

const STANDINGS: ShownStanding[] = ["proved", "judged", "failed", "unverified", "waived"];

/** The app as a blade, with a length of its edge for each criterion: honed where proved, and nicked where failing. */
export function Blade(): ReactNode {
  const { features, rounds, roundInWorkspace = 0 } = useRun();
  const isUntested = rounds[roundInWorkspace - 1]?.isReviewed === false;
  const lastTested = isUntested ? rounds.findLast(({ isReviewed }) => isReviewed) : undefined;
  const rows = features.flatMap((feature) => feature.rows);
  if (rows.length === 0) return null;
  return (
    <div className="blade-rest">
      {/* The counts below and the Criteria view say the same in words. */}
      <div className="blade" aria-hidden="true">
        <span className="tang" />
        {features.map(({ title, rows }) => (
          <div key={rows[0]?.criterion.id} className="length" style={{ flexGrow: rows.length }}>
            <span className="flat" title={title}>
              <span>{title}</span>
            </span>
            <span className="edge">
              {rows.map(({ criterion: { id, text }, inWorkspace }) => (
                <Link
                  key={id}
                  to={addressOf.criterion(id)}
                  tabIndex={-1}
                  className={`is-${inWorkspace}`}
                  title={`${id} is ${STANDING_WORDS[inWorkspace]}: ${text}`}
                />
              ))}
            </span>
          </div>
        ))}
        <span className="tip" />
      </div>
      <ul className="tally" aria-label="Criteria">
        {STANDINGS.map((cell) => {
          const count = rows.filter(({ inWorkspace }) => inWorkspace === cell).length;
          return (
            <li key={cell} className={count === 0 ? "none" : undefined}>
              <Sign cell={cell} />
              <span>
                <b>{count}</b> {STANDING_WORDS[cell]}
              </span>
            </li>
          );
        })}
      </ul>
      {lastTested?.counts && (
        <p className="quiet">
          QA of round {roundInWorkspace} is not over. In round {lastTested.number}, {lastTested.counts.passed} passed
          and {lastTested.counts.failed} failed.
        </p>
      )}
    </div>
  );
}
