import type { ReactNode } from "react";
import { criteriaBrokenBy } from "../../src/domain/qa/finding.ts";
import { addressOf } from "../../src/domain/views/routes.ts";
import type { FindingView } from "../../src/domain/views/types.ts";
import { useDetail, useRun } from "../data/source.ts";
import { Fold } from "../parts/fold.tsx";
import { Link } from "../parts/link.tsx";
import { ReplayOf } from "../parts/replay.tsx";
import { Split } from "../parts/split.tsx";
import { Empty, Loaded } from "../parts/states.tsx";

/** In the order in which they matter. */
const STATES: Record<FindingView["state"], string> = {
  blocking: "blocks",
  known: "known issue",
  fixed: "fixed",
  absent: "of a later round",
  withdrawn: "withdrawn",
};

function State({ finding: { state } }: { finding: FindingView }): ReactNode {
  return <span className={`tag is-${state}`}>{STATES[state]}</span>;
}

export function Findings({ id }: { id?: string }): ReactNode {
  const { findings, disputes, amendments, assumptions } = useRun();
  const sorted = Object.keys(STATES).flatMap((state) => findings.filter((each) => each.state === state));
  return (
    <Split
      back={{ label: "All findings", to: addressOf.finding() }}
      subject={id ?? ""}
      panel={id && <FindingPanel key={id} id={id} />}
    >
      <div className={id ? undefined : "columns"}>
        <section>
          <h2>Findings</h2>
          {sorted.length === 0 && <p className="quiet">The evaluator has filed none.</p>}
          <ul className="rows">
            {sorted.map((finding) => (
              <li key={finding.id}>
                <Link to={addressOf.finding(finding.id)} aria-current={finding.id === id || undefined}>
                  <b>
                    <span className="id">{finding.id}</span> {finding.title} <State finding={finding} />
                  </b>
                  <small>
                    Found in round {finding.round}
                    {finding.fixedIn && `, fixed in round ${finding.fixedIn}`}. {finding.cause}
                  </small>
                </Link>
              </li>
            ))}
          </ul>
        </section>
        <div>
          <Remarks
            title="Disputes"
            none="The generator has disputed nothing."
            remarks={disputes.map(({ about, round, reason, ruling }) => [
              `${about}, in round ${round}: ${reason}`,
              ruling ? `Ruled ${ruling.decision}: ${ruling.reason}` : "Not ruled on yet.",
            ])}
          />
          <Remarks
            title="Amended checks"
            none="No check was changed after it was saved."
            remarks={amendments.map(({ subject, round, reason }) => [
              `${subject}${round ? `, in round ${round}` : ""}`,
              reason,
            ])}
          />
          <Remarks title="Assumptions" none="No role has recorded one." remarks={assumptions.map((text) => [text])} />
        </div>
      </div>
    </Split>
  );
}

function Remarks({
  title,
  none,
  remarks,
}: {
  title: string;
  none: string;
  remarks: [text: string, detail?: string][];
}): ReactNode {
  return (
    <section>
      <h2>{title}</h2>
      {remarks.length === 0 && <p className="quiet">{none}</p>}
      <ul className="remarks">
        {remarks.map(([text, detail], index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the list only grows
          <li key={index}>
            {text}
            {detail && <small>{detail}</small>}
          </li>
        ))}
      </ul>
    </section>
  );
}

function FindingPanel({ id }: { id: string }): ReactNode {
  const run = useRun();
  const finding = run.findings.find((each) => each.id === id);
  if (!finding) return <Empty title={`There is no finding ${id}`}>Choose one from the list.</Empty>;
  const { title, observed, cause, file, line, harm, round, fixedIn, state } = finding;
  const broken = criteriaBrokenBy(finding);
  return (
    <>
      <h2>
        <span className="id">{id}</span> {title} <State finding={finding} />
      </h2>
      <dl className="facts">
        <div>
          <dt>Seen</dt>
          <dd>
            {observed} {harm && <b>It {harm.replace("-", " ")}.</b>}
          </dd>
        </div>
        <div>
          <dt>Cause</dt>
          <dd>
            {cause} {file && <code>{line ? `${file}:${line}` : file}</code>}
          </dd>
        </div>
        {broken.length > 0 && (
          <div>
            <dt>Breaks</dt>
            <dd className="spaced">
              {broken.map((criterion) => (
                <Link key={criterion} to={addressOf.criterion(criterion, round)}>
                  {criterion}
                </Link>
              ))}
            </dd>
          </div>
        )}
        <div>
          <dt>Fixed</dt>
          <dd>
            {fixedIn ? (
              <Link to={addressOf.changes(fixedIn - 1, fixedIn)}>By the changes of round {fixedIn}</Link>
            ) : (
              "Not yet"
            )}
            {fixedIn && (state === "blocking" || state === "known") && ", but it is open in the workspace"}
          </dd>
        </div>
      </dl>
      <Evidence finding={finding} />
    </>
  );
}

function Evidence({ finding: { id, round, fixedIn } }: { finding: FindingView }): ReactNode {
  return (
    <Loaded query={useDetail("finding", id)}>
      {({ seen, fixed, revisits }) => (
        <>
          <h3>As found in round {round}</h3>
          {seen ? (
            <ReplayOf replay={seen} round={round} />
          ) : (
            <p className="quiet">It has no check, so the evaluator's word is its evidence.</p>
          )}
          {revisits.map(({ round, fixed, evidence }) => (
            <p key={round}>
              <b>
                {fixed ? "Gone" : "Still there"} in round {round}.
              </b>{" "}
              {evidence}
            </p>
          ))}
          {fixed && (
            <Fold summary={`The same check in round ${fixedIn}`}>
              <ReplayOf replay={fixed} round={fixedIn} />
            </Fold>
          )}
        </>
      )}
    </Loaded>
  );
}
