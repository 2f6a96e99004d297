import type { ReactNode } from "react";
import { addressOf } from "../../src/domain/views/routes.ts";
import { useRun } from "../data/source.ts";
import { Link } from "../parts/link.tsx";
import { roundWord } from "../words.ts";
import { Action } from "./action.tsx";

function WhatHappens(): ReactNode {
  return (
    <p>
      This replaces the app in <code>{useRun().overview.summary.dir}</code>. What is there now is set aside, and the
      app's data is left alone.
    </p>
  );
}

export function Restore({ round }: { round: number }): ReactNode {
  const run = useRun();
  const name = `${roundWord(run)} ${round}`;
  return (
    <Action
      label="Restore"
      title={`Put ${name} in the workspace?`}
      submit={`Restore ${name}`}
      isOffered={run.overview.summary.outcome !== "running" && !run.isTestOnly && run.roundInWorkspace !== round}
      action={() => ({ do: "restore", round })}
      done={
        <>
          The workspace now holds {name}. What it held can be brought back from{" "}
          <Link to={addressOf.overview()}>the overview</Link>, at any time.
        </>
      }
    >
      <WhatHappens />
    </Action>
  );
}

export function BringBack({ checkpoint }: { checkpoint: string }): ReactNode {
  return (
    <Action
      label="Bring it back"
      title="Put this back in the workspace?"
      submit="Bring it back"
      className="more"
      isOffered={useRun().overview.summary.outcome !== "running"}
      action={() => ({ do: "restore", round: checkpoint })}
    >
      <WhatHappens />
    </Action>
  );
}
