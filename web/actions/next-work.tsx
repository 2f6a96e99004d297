// What a user says to get more work done: a note to a run that can go on, or a follow-up to one that has ended.
import { type ReactNode, useState } from "react";
import type { RunAction } from "../../src/domain/views/dashboard-actions.ts";
import type { RunView } from "../../src/domain/views/types.ts";
import { goToRun } from "../data/server.ts";
import { useRun } from "../data/source.ts";
import { roundWord } from "../words.ts";
import { Action } from "./action.tsx";
import { Cap, type Field, READ_FIRST, Tick, Words } from "./form.tsx";

export const canBeTold = ({ overview }: RunView): boolean => !["passed", "built"].includes(overview.summary.outcome);

const canBeFollowed = (run: RunView): boolean =>
  !run.isTestOnly &&
  run.roundInWorkspace !== undefined &&
  !["running", "paused"].includes(run.overview.summary.outcome);

const noted = ({ overview }: RunView): string =>
  overview.summary.outcome === "running" ? "Noted." : "Noted. It takes effect when the run is resumed.";

const followUp = (brief: string, field: Field): RunAction => ({
  do: "follow-up",
  brief,
  budget: Number(field("budget")),
  reviewPlan: field("review") !== "",
});

export function Steer(): ReactNode {
  const run = useRun();
  return (
    <Action
      label="Steer"
      title="Tell the run something"
      submit="Send the note"
      isOffered={canBeTold(run)}
      action={(field) => ({ do: "steer", note: field("note") })}
      done={noted(run)}
    >
      <p>The working role gets your note. If it changes the product, the planner changes the criteria.</p>
      <Words label="Your note" name="note" />
    </Action>
  );
}

export function FollowUp(): ReactNode {
  return (
    <Action
      label="Follow up"
      title="Change this app"
      submit="Start the follow-up"
      isOffered={canBeFollowed(useRun())}
      action={(field) => followUp(field("brief"), field)}
      onDone={goToRun}
    >
      <Words label="What should change" name="brief" />
      <FollowUpFields />
    </Action>
  );
}

export function ReportProblem({ round }: { round: number }): ReactNode {
  const run = useRun();
  const [wantsFollowUp, setWantsFollowUp] = useState(false);
  const isFollowUp = canBeFollowed(run) && (wantsFollowUp || !canBeTold(run));
  const seen = `${roundWord(run)} ${round}`;
  // An empty report must be refused, and so gets no opening words.
  const said = (opening: string, field: Field): string =>
    field("problem").trim() && `${opening}\n\n${field("problem")}`;
  return (
    <Action
      label="Report a problem"
      title={`What is wrong in ${seen}'s app?`}
      submit={isFollowUp ? "Start the follow-up" : "Send the note"}
      action={(field) =>
        isFollowUp
          ? followUp(said("Fix this, which I saw while using the app:", field), field)
          : { do: "steer", note: said(`Fix this, which I saw while using the app of ${seen}:`, field) }
      }
      done={isFollowUp ? undefined : noted(run)}
      onDone={isFollowUp ? goToRun : undefined}
    >
      <Words label="What you did, what happened, and what you expected" name="problem" />
      {canBeFollowed(run) && canBeTold(run) && (
        <label>
          Send it as
          <select
            value={wantsFollowUp ? "follow-up" : "note"}
            onChange={({ target }) => setWantsFollowUp(target.value === "follow-up")}
          >
            <option value="note">a note to this run, which you then resume</option>
            <option value="follow-up">a follow-up, which is a new run</option>
          </select>
        </label>
      )}
      {isFollowUp && <FollowUpFields seenIn={round} />}
    </Action>
  );
}

function FollowUpFields({ seenIn }: { seenIn?: number }): ReactNode {
  const run = useRun();
  const { summary, change } = run.overview;
  return (
    <>
      <p>
        A new run changes what <code>{summary.dir}</code> holds now, and delivers a branch there.{" "}
        {change?.branch ? (
          <b>
            Merge <code>{change.branch}</code> first, or it will start without this run's change.
          </b>
        ) : (
          seenIn !== undefined &&
          seenIn !== run.roundInWorkspace && (
            <b>
              That is {roundWord(run)} {run.roundInWorkspace}, and not the one that you tried.
            </b>
          )
        )}
      </p>
      <Cap given={run.budget} />
      <Tick name="review">{READ_FIRST}</Tick>
    </>
  );
}
