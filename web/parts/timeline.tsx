import type { ReactNode } from "react";
import { dollars } from "../../src/domain/state/spend.ts";
import { duration } from "../../src/domain/util/text.ts";
import { addressOf } from "../../src/domain/views/routes.ts";
import type { Lane, Span } from "../../src/domain/views/timeline.ts";
import { useSource } from "../data/source.ts";
import { capitalised, roundWord, transcriptTitle } from "../words.ts";

const LANES: Lane[] = ["planner", "generator", "builder", "evaluator", "harness", "waiting"];
const MOST_ROUND_LABELS = 12;

/** Who worked when, and the spend, on one axis of active time. A role's bar opens its transcript. */
export function Timeline(): ReactNode {
  const { run, base } = useSource();
  const { spans, spend, rounds, resumes } = run.timeline;
  const total = Math.max(1, run.overview.activeMs);
  const share = (ms: number): string => `${(100 * ms) / total}%`;
  const spent = spend.at(-1)?.usd ?? 0;
  const curve = spend.map(({ atMs, usd }) => `H${atMs / total}V${1 - usd / (spent || 1)}`).join("");
  const stride = Math.ceil(rounds.length / MOST_ROUND_LABELS);

  const bar = ({ lane, fromMs, toMs, subject }: Span): ReactNode => (
    <a
      key={fromMs}
      href={subject && lane !== "waiting" ? `#${base}${addressOf.transcript(subject)}` : undefined}
      tabIndex={-1}
    >
      <title>{`${subject && lane !== "waiting" ? transcriptTitle(run, subject) : (subject ?? lane)}: ${duration(toMs - fromMs)}`}</title>
      <rect x={share(fromMs)} width={share(Math.max(toMs - fromMs, total / 1000))} height="100%" />
    </a>
  );
  return (
    <div className="timeline">
      <div className="lane">
        <span>{capitalised(roundWord(run))}</span>
        <div className="marks" aria-hidden="true">
          {rounds.map(({ atMs, round }) => (
            <span key={round} style={{ left: share(atMs) }}>
              {(round - 1) % stride === 0 && round}
            </span>
          ))}
          {resumes.map((atMs, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: two resumes can fall on one moment of active time
            <span key={index} className="resumed" title="Resumed here" style={{ left: share(atMs) }} />
          ))}
        </div>
      </div>
      {LANES.flatMap((lane) => {
        const all = spans.filter((span) => span.lane === lane);
        const rows = [...new Set(all.map(({ row }) => row))].sort((first, second) => first - second);
        return rows.map((row) => {
          const own = all.filter((span) => span.row === row);
          const title = rows.length > 1 ? `${lane} ${row}` : lane;
          return (
            <div key={title} className={`lane by-${lane === "builder" ? "generator" : lane}`}>
              <span>{capitalised(title)}</span>
              <svg aria-hidden="true">{own.map(bar)}</svg>
              <span>{duration(own.reduce((sum, { fromMs, toMs }) => sum + toMs - fromMs, 0))}</span>
            </div>
          );
        });
      })}
      <div className="lane spend">
        <span>Spend</span>
        <svg aria-hidden="true" viewBox="0 0 1 1" preserveAspectRatio="none">
          <path d={`M0 1${curve}H1V1Z`} />
        </svg>
        <span>{dollars(run.overview.summary.spendUsd)}</span>
      </div>
    </div>
  );
}
