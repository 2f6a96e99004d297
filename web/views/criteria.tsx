import { type KeyboardEvent, memo, type ReactNode } from "react";
import { startProblem } from "../../src/domain/qa/start-failure.ts";
import { addressOf, withOption } from "../../src/domain/views/routes.ts";
import type { CriterionRow, ShownStanding } from "../../src/domain/views/types.ts";
import { useOption } from "../address.ts";
import { useRun, useSource } from "../data/source.ts";
import { Strength } from "../parts/effects.tsx";
import { Link } from "../parts/link.tsx";
import { Standing } from "../parts/signs.tsx";
import { Split } from "../parts/split.tsx";
import { Empty } from "../parts/states.tsx";
import { STANDING_WORDS } from "../words.ts";
import { CriterionPanel } from "./criterion.tsx";

const FILTERS: Record<string, (row: CriterionRow) => boolean> = {
  All: () => true,
  Unmet: ({ inWorkspace }) => inWorkspace === "failed" || inWorkspace === "unverified",
  Regressed: ({ cells }) => cells.includes("regressed"),
  Judged: ({ criterion }) => criterion.kind === "judged",
};
/** The column for the workspace, among the rounds' numbers. */
const NOW = 0;

const filtered = (filter: string, id?: string, round?: number): string =>
  withOption(addressOf.criterion(id, round), "show", filter === "All" ? "" : filter);

export function Criteria({ id, round }: { id?: string; round?: number }): ReactNode {
  const run = useRun();
  const { base } = useSource();
  const asked = useOption("show");
  const filter = Object.hasOwn(FILTERS, asked) ? asked : "All";
  const all = run.features.flatMap(({ rows }) => rows);
  if (all.length === 0) {
    return (
      <div className="sheet">
        <Empty title="There are no criteria">
          {run.mode === "solo" ? "A solo run works from the brief alone." : "They show here once the spec is written."}
        </Empty>
      </div>
    );
  }
  const features = run.features
    .map(({ title, rows }) => ({ title, rows: rows.filter(FILTERS[filter] ?? Boolean) }))
    .filter(({ rows }) => rows.length > 0);
  const shown = features.flatMap(({ rows }) => rows.map(({ criterion }) => criterion.id));
  const tabStop = id !== undefined && shown.includes(id) ? id : shown[0];

  return (
    <Split
      back={{ label: "All criteria", to: filtered(filter) }}
      subject={`${id} ${round}`}
      panel={id && <CriterionPanel key={id} id={id} round={round} />}
    >
      <div className="toolbar">
        <h2>Criteria by round</h2>
        <fieldset className="choices" aria-label="Show">
          {Object.entries(FILTERS).map(([name, keeps]) => (
            <button
              key={name}
              type="button"
              aria-pressed={name === filter}
              onClick={() => location.assign(`#${base}${filtered(name, id, round)}`)}
            >
              {name} {all.filter(keeps).length}
            </button>
          ))}
        </fieldset>
      </div>
      <p className="legend">
        {(Object.keys(STANDING_WORDS) as ShownStanding[]).map((cell) => (
          <Standing key={cell} cell={cell} />
        ))}
      </p>
      <div className="grid-scroller">
        <table className="grid" onKeyDown={moveFocus}>
          <thead>
            <tr>
              <th scope="col">Criterion</th>
              <th scope="col">Now</th>
              {run.rounds.map(({ number, stage, startFailure }) => (
                <th
                  key={number}
                  scope="col"
                  className={startFailure ? "short" : undefined}
                  title={startFailure ? `It ${startProblem(startFailure)}` : stage}
                >
                  <Link to={addressOf.round(number)} aria-label={`Round ${number}`} tabIndex={-1}>
                    {number}
                  </Link>
                </th>
              ))}
            </tr>
          </thead>
          {features.map(({ title, rows }) => (
            <tbody key={rows[0]?.criterion.id}>
              <tr className="feature">
                <th scope="rowgroup" colSpan={run.rounds.length + 2}>
                  <span>{title}</span>
                </th>
              </tr>
              {rows.map((row) => (
                <Row
                  key={row.criterion.id}
                  row={row}
                  filter={filter}
                  chosen={row.criterion.id === id ? (round ?? NOW) : undefined}
                  isTabStop={row.criterion.id === tabStop}
                />
              ))}
            </tbody>
          ))}
        </table>
      </div>
      <p className="quiet">
        {shown.length === 0
          ? `No criterion is ${filter.toLowerCase()}.`
          : "A cell opens its evidence, and the arrow keys move between cells. Each round is shown as it stood when it was tested; Now is what the workspace holds. The small squares are the experiments that a proof survived."}
      </p>
    </Split>
  );
}

const Row = memo(function Row({
  row,
  filter,
  chosen,
  isTabStop,
}: {
  row: CriterionRow;
  filter: string;
  chosen?: number;
  isTabStop: boolean;
}): ReactNode {
  const { id, text } = row.criterion;
  const cells = [row.inWorkspace, ...row.cells];
  const stop = chosen !== undefined && cells[chosen] ? chosen : NOW;
  return (
    <tr className={chosen === undefined ? undefined : "chosen"}>
      <th scope="row">
        <Link to={filtered(filter, id)} tabIndex={-1}>
          <span className="id">{id}</span> <span>{text}</span> <Strength survived={row.survived} />
        </Link>
      </th>
      {cells.map((cell, column) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the index is the round
        <td key={column}>
          {cell && (
            <Link
              to={filtered(filter, id, column || undefined)}
              className={`sign is-${cell}`}
              aria-label={`${id} ${column === NOW ? "now" : `in round ${column}`}: ${STANDING_WORDS[cell]}`}
              aria-current={column === chosen || undefined}
              tabIndex={isTabStop && column === stop ? 0 : -1}
            />
          )}
        </td>
      ))}
    </tr>
  );
});

/** The grid is one stop for Tab, or a keyboard would need thousands of presses to get past it. */
function moveFocus(event: KeyboardEvent<HTMLTableElement>): void {
  const cell = (event.target as HTMLElement).closest("td");
  const way = /^Arrow(Left|Up|Right|Down)$/.exec(event.key)?.[1];
  if (!cell || !way || event.altKey || event.metaKey) return;
  const line =
    way === "Left" || way === "Right"
      ? cell.parentElement?.querySelectorAll("td a")
      : event.currentTarget.querySelectorAll(`td:nth-child(${cell.cellIndex + 1}) a`);
  const links = [...(line ?? [])] as HTMLElement[];
  links[links.indexOf(event.target as HTMLElement) + (way === "Left" || way === "Up" ? -1 : 1)]?.focus();
  event.preventDefault();
}
