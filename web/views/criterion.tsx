import type { ReactNode } from "react";
import { startProblem } from "../../src/domain/qa/start-failure.ts";
import { PROMISE_LABELS } from "../../src/domain/spec/promises.ts";
import type { Criterion } from "../../src/domain/spec/spec.ts";
import { addressOf } from "../../src/domain/views/routes.ts";
import type { Proof } from "../../src/domain/views/types.ts";
import { MarkVerdict } from "../actions/marks.tsx";
import { Waive } from "../actions/run-actions.tsx";
import { useDetail, useRun } from "../data/source.ts";
import { Link } from "../parts/link.tsx";
import { Picture } from "../parts/picture.tsx";
import { ReplayOf } from "../parts/replay.tsx";
import { Standing } from "../parts/signs.tsx";
import { Empty, Loaded } from "../parts/states.tsx";

const SOURCES: Record<Criterion["source"], string> = {
  brief: "From the brief",
  planner: "Added by the planner",
  user: "From you",
  contract: "From a sprint's contract",
  earlier: "From an earlier run",
  generator: "Added by the generator",
  extension: "Added after the first pass",
};
const KINDS: Record<Criterion["kind"], string> = {
  checked: "takes an action to prove",
  content: "must be true on load",
  judged: "judged by a model",
};

/** With no round, the criterion as it stands in the workspace. */
export function CriterionPanel({ id, round }: { id: string; round?: number }): ReactNode {
  const run = useRun();
  const query = useDetail("criterion", id);
  const row = run.features.flatMap(({ rows }) => rows).find(({ criterion }) => criterion.id === id);
  if (!row) return <Empty title={`There is no criterion ${id}`}>A note may have dropped it from the spec.</Empty>;
  const { criterion, cells, inWorkspace } = row;
  const cell = round === undefined ? inWorkspace : cells[round - 1];
  const shown = run.rounds[(round ?? run.roundInWorkspace ?? 0) - 1];
  return (
    <>
      <h2>
        <span className="id">{id}</span> {criterion.text}
      </h2>
      <p className="quiet">
        {SOURCES[criterion.source]}; {KINDS[criterion.kind]}
        {criterion.keepsData && "; must outlast a restart"}
        {criterion.promises?.map((promised) => `; ${PROMISE_LABELS[promised]}`)}.
      </p>
      <div className="verdict">
        <p>
          {cell ? <Standing cell={cell} /> : "Not tested"} {round === undefined ? "now" : `in round ${round}`}
          {round === undefined && shown && `, with round ${shown.number} in the workspace`}
        </p>
        <Waive criterion={id} isWaived={inWorkspace === "waived"} />
        {cell && cell !== "waived" && shown?.isReviewed && (
          <MarkVerdict round={shown.number} criterion={id} hasPassed={cell === "proved" || cell === "judged"} />
        )}
      </div>
      {cell === "regressed" && round && (
        <SinceItPassed
          id={id}
          round={round}
          passedIn={cells.findLastIndex((each, index) => index < round && (each === "proved" || each === "judged")) + 1}
        />
      )}
      {shown?.startFailure && (
        <p>
          <Link to={addressOf.round(shown.number)}>The app {startProblem(shown.startFailure)} in this round.</Link>
        </p>
      )}
      <Loaded query={query}>{(proofs) => <Evidence proof={proofs.find((each) => each.round === round)} />}</Loaded>
    </>
  );
}

function SinceItPassed({ id, round, passedIn }: { id: string; round: number; passedIn: number }): ReactNode {
  return (
    <p>
      It <Link to={addressOf.criterion(id, passedIn)}>passed in round {passedIn}</Link>. See{" "}
      <Link to={addressOf.changes(passedIn, round)}>what changed since</Link>.
    </p>
  );
}

function Evidence({ proof }: { proof: Proof | undefined }): ReactNode {
  const { findings } = useRun();
  if (!proof) return null;
  const broken = findings.filter(({ id }) => proof.findings.includes(id));
  const isSaidBelow = [...broken, ...proof.replays.filter(({ result }) => result)].some(
    ({ id }) => /^\w+/.exec(proof.why)?.[0] === id,
  );
  return (
    <>
      {!isSaidBelow && <p className="verbatim">{proof.why}</p>}
      {broken.map(({ id, title }) => (
        <p key={id}>
          Broken by{" "}
          <Link to={addressOf.finding(id)}>
            {id} {title}
          </Link>
        </p>
      ))}
      {proof.judgement?.picture && <Picture file={proof.judgement.picture} caption="What the evaluator saw" />}
      {proof.replays.map((replay) => (
        <ReplayOf key={replay.id} replay={replay} round={proof.round} />
      ))}
    </>
  );
}
