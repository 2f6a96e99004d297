import { type ReactNode, useMemo } from "react";
import type { ReportContents } from "../src/domain/views/types.ts";
import { numberIn, useAddress } from "./address.ts";
import { reportSource } from "./data/report.ts";
import { useLiveRun } from "./data/server.ts";
import { SourceContext } from "./data/source.ts";
import { Frame, RunFrame } from "./frame.tsx";
import { Empty, Problem, Waiting } from "./parts/states.tsx";
import { Changes } from "./views/changes.tsx";
import { Comparison } from "./views/comparison.tsx";
import { Criteria } from "./views/criteria.tsx";
import { Documents } from "./views/documents.tsx";
import { Findings } from "./views/findings.tsx";
import { NewBuild } from "./views/new-build.tsx";
import { Overview } from "./views/overview.tsx";
import { Plan } from "./views/plan.tsx";
import { RoundPage } from "./views/round.tsx";
import { Rounds } from "./views/rounds.tsx";
import { RunList } from "./views/run-list.tsx";
import { Transcripts } from "./views/transcripts.tsx";

export function Report({ report }: { report: ReportContents }): ReactNode {
  const address = useAddress();
  return (
    <SourceContext value={useMemo(() => reportSource(report), [report])}>
      <RunFrame address={address}>{viewAt(address)}</RunFrame>
    </SourceContext>
  );
}

export function Dashboard(): ReactNode {
  const [first, id, ...address] = useAddress();
  if (first === "runs" && id) return <LiveRun key={id} id={id} address={address} />;
  return (
    <Frame title={first === "new" ? "New build" : "All runs"}>{first === "new" ? <NewBuild /> : <RunList />}</Frame>
  );
}

function LiveRun({ id, address }: { id: string; address: string[] }): ReactNode {
  const { source, error } = useLiveRun(id);
  if (!source) {
    return (
      <Frame title={id}>
        <div className="sheet">
          <h1>Run {id}</h1>
          {error ? <Problem error={error} /> : <Waiting>Reading its journal</Waiting>}
        </div>
      </Frame>
    );
  }
  return (
    <SourceContext value={source}>
      <RunFrame address={address} error={error}>
        {viewAt(address)}
      </RunFrame>
    </SourceContext>
  );
}

/** The other half of `addressOf`. */
function viewAt([view, first, second]: string[]): ReactNode {
  switch (view) {
    case undefined:
      return <Overview />;
    case "criteria":
      return <Criteria id={first} round={numberIn(second)} />;
    case "findings":
      return <Findings id={first} />;
    case "rounds":
      return first ? <RoundPage key={first} number={Number(first)} /> : <Rounds />;
    case "compare":
      return <Comparison first={Number(first)} second={Number(second)} />;
    case "changes":
      return <Changes from={numberIn(first)} to={numberIn(second)} />;
    case "documents":
      return <Documents name={first} />;
    case "transcripts":
      return <Transcripts name={first} entry={numberIn(second)} />;
    case "plan":
      return <Plan />;
    case "search":
      return <Transcripts sought={first ?? ""} />;
    default:
      return (
        <div className="sheet">
          <Empty title="There is no such view">Choose one from the menu.</Empty>
        </div>
      );
  }
}
