import type { ReactNode } from "react";
import { addressOf } from "../../src/domain/views/routes.ts";
import { useRun, useSource } from "../data/source.ts";
import { Link } from "../parts/link.tsx";
import { dateAndTime, roundWord } from "../words.ts";
import { Action, Instant } from "./action.tsx";
import { Cap, Tick, Words } from "./form.tsx";
import { canBeTold, FollowUp, Steer } from "./next-work.tsx";
import { OpenApp } from "./open-app.tsx";

export function RunActions({ view }: { view: string | undefined }): ReactNode {
  const { run, act, apps = {} } = useSource();
  // An app that is open keeps its place, and a half-written report on it, when a later round is built.
  const round = Number(Object.keys(apps).at(-1) ?? run.roundInWorkspace ?? 0);
  const isReviewing = run.awaitsReview && view === "plan";
  return (
    <div className="actions">
      {round > 0 && <OpenApp key={round} round={round} label="Open the app" />}
      <Steer />
      <FollowUp />
      <Action
        label="Stop"
        title="Stop the run?"
        submit="Stop the run"
        isOffered={run.overview.summary.outcome === "running"}
        action={() => ({ do: "stop" })}
      >
        <p>It pauses and loses nothing. You can resume it later.</p>
      </Action>
      {act && run.awaitsReview && !isReviewing && (
        <Link className="button main" to={addressOf.plan()}>
          Read the spec
        </Link>
      )}
      {/* From the editor it would leave the edits behind. */}
      {!isReviewing && <Resume />}
    </div>
  );
}

function Resume(): ReactNode {
  const run = useRun();
  const { summary, moreRounds, customMode } = run.overview;
  const optional = (text: string): number | undefined => (text ? Number(text) : undefined);
  return (
    <Action
      label="Resume"
      title="Resume the run"
      submit="Resume the run"
      className={run.awaitsReview ? undefined : "main"}
      isOffered={!customMode && (summary.outcome === "paused" || moreRounds !== undefined || run.hasNewWaivers)}
      action={(field) => ({
        do: "resume",
        budget: optional(field("budget")),
        rounds: optional(field("rounds")),
        until: field("until").trim() || (field("no-deadline") ? "none" : undefined),
      })}
    >
      <p>It has spent {run.overview.spent}. It goes on in the background, also after the dashboard is closed.</p>
      {run.awaitsReview && <p>It builds the spec as it was last saved.</p>}
      <Cap label="Cap in dollars, in all" given={run.budget} />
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
      {run.deadline && <Tick name="no-deadline">{`Remove the deadline of ${dateAndTime(run.deadline)}`}</Tick>}
    </Action>
  );
}

export function Waive({ criterion, isWaived }: { criterion: string; isWaived: boolean }): ReactNode {
  const isOffered = canBeTold(useRun());
  return (
    <>
      <Action
        label="Waive"
        title={`Waive ${criterion}`}
        submit="Waive it"
        isOffered={isOffered && !isWaived}
        action={(field) => ({ do: "waive", criterion, reason: field("reason") })}
      >
        <p>The run will no longer be held to it. It stays in the report, with your reason.</p>
        <Words label="Why" />
      </Action>
      {isOffered && isWaived && (
        <Instant action={{ do: "unwaive", criterion }} failure="The waiver was not removed" busy="Removing…">
          Remove the waiver
        </Instant>
      )}
    </>
  );
}
