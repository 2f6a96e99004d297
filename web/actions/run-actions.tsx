import type { ReactNode } from "react";
import type { RunView } from "../../src/domain/views/types.ts";
import { useRun } from "../data/source.ts";
import { roundWord } from "../words.ts";
import { Action, Reason } from "./action.tsx";
import { OpenApp } from "./round-actions.tsx";

const canBeTold = ({ overview }: RunView): boolean => !["passed", "built"].includes(overview.summary.outcome);

export function RunActions(): ReactNode {
  const run = useRun();
  const { summary, moreRounds, customMode } = run.overview;
  const optional = (text: string): number | undefined => (text ? Number(text) : undefined);
  return (
    <div className="actions">
      {run.roundInWorkspace && <OpenApp round={run.roundInWorkspace} label="Open the app" />}
      <Action
        label="Steer"
        title="Tell the run something"
        submit="Send the note"
        isOffered={canBeTold(run)}
        action={(field) => ({ do: "steer", note: field("note") })}
        done={() => (summary.outcome === "running" ? "Noted." : "Noted. It takes effect when the run is resumed.")}
      >
        <p>The working role gets your note. If it changes the product, the planner changes the criteria.</p>
        <Reason label="Your note" name="note" />
      </Action>
      <Action
        label="Stop"
        title="Stop the run?"
        submit="Stop the run"
        isOffered={summary.outcome === "running"}
        action={() => ({ do: "stop" })}
      >
        <p>It pauses and loses nothing. You can resume it later.</p>
      </Action>
      <Action
        label="Resume"
        title="Resume the run"
        submit="Resume the run"
        className="main"
        isOffered={!customMode && (summary.outcome === "paused" || moreRounds !== undefined)}
        action={(field) => ({
          do: "resume",
          budget: optional(field("budget")),
          rounds: optional(field("rounds")),
          until: field("until") || undefined,
        })}
      >
        <p>It has spent {run.overview.spent}. It goes on in the background, also after the dashboard is closed.</p>
        <label>
          Cap in dollars, in all
          <input name="budget" type="number" min={0.01} step="any" defaultValue={run.budget} required />
        </label>
        {moreRounds && (
          <label>
            Most {roundWord(run)}s, in all
            <input name="rounds" type="number" min={1} defaultValue={moreRounds} required />
          </label>
        )}
        <label>
          Stop by, if you like
          <input name="until" placeholder="07:00 or 6h" />
        </label>
      </Action>
    </div>
  );
}

export function Waive({ criterion, isWaived }: { criterion: string; isWaived: boolean }): ReactNode {
  return (
    <Action
      label="Waive"
      title={`Waive ${criterion}`}
      submit="Waive it"
      isOffered={canBeTold(useRun()) && !isWaived}
      action={(field) => ({ do: "waive", criterion, reason: field("reason") })}
    >
      <p>The run will no longer be held to it. It stays in the report, with your reason.</p>
      <Reason label="Why" />
    </Action>
  );
}
