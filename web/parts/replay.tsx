import type { ReactNode } from "react";
import type { Replay } from "../../src/domain/views/types.ts";
import { StepThrough } from "../actions/step-through.tsx";
import { EffectsOf, Experiments } from "./effects.tsx";
import { Fold } from "./fold.tsx";
import { Picture } from "./picture.tsx";
import { Difference, Steps } from "./steps.tsx";

/** One check on one round: its pictures and steps, and at a failure all that the page showed, logged and asked for. */
export function ReplayOf({ replay, round }: { replay: Replay; round: number | undefined }): ReactNode {
  const { id, check, setup, result } = replay;
  const { problem, pictures } = result ?? {};
  const hasFailed = problem !== undefined && result?.status !== "vacuous";
  return (
    <article className="replay">
      <h3>
        <span className="id">{id}</span> {check.title}{" "}
        <span className={`tag is-${result?.status ?? "unverified"}`}>{result?.status ?? "not replayed"}</span>
      </h3>
      {pictures && (
        <div className="pictures">
          {pictures.before && <Picture file={pictures.before} caption="Before the action" />}
          {pictures.after && (
            <Picture
              file={pictures.after}
              caption={hasFailed ? "At the failure" : pictures.before ? "After it" : "At the end"}
            />
          )}
        </div>
      )}
      {result && <StepThrough replay={replay} round={round} />}
      {setup && (
        <Fold summary={`First, the set-up "${check.use}"`}>
          <Steps steps={setup} />
        </Fold>
      )}
      {problem?.step === 0 && <Difference problem={problem} />}
      <Steps steps={check.steps} problem={problem} />
      {result && <EffectsOf result={result} />}
      {result?.survived && <Experiments survived={result.survived} />}
      {hasFailed && (
        <div className="logs">
          <Log title="Console" lines={problem.console ?? problem.log} none="Nothing was logged." />
          <Log title="Network" lines={problem.network} none="No request was recorded." />
        </div>
      )}
    </article>
  );
}

function Log({ title, lines = [], none }: { title: string; lines?: string[]; none: string }): ReactNode {
  return (
    <div>
      <h4>{title}</h4>
      {lines.length > 0 ? <pre>{lines.join("\n")}</pre> : <p className="quiet">{none}</p>}
    </div>
  );
}
