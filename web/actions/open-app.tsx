import { type ReactNode, useState } from "react";
import { useSource } from "../data/source.ts";
import { roundWord } from "../words.ts";
import { Action, Instant } from "./action.tsx";
import { ReportProblem } from "./next-work.tsx";

/** Starts a copy of a round's app, and then links to it. */
export function OpenApp({ round, label }: { round: number; label: string }): ReactNode {
  const { run, act, apps } = useSource();
  const [isRestarted, setRestarted] = useState(false);
  if (!act || run.isTestOnly) return null;
  const app = apps?.[round];
  const starting = "Installing and starting…";
  if (!app?.url) {
    return (
      <Instant action={{ do: "open", round }} failure="The app did not open" busy={starting}>
        {app ? starting : label}
      </Instant>
    );
  }
  return (
    <>
      <a className="button main" href={app.url} target="_blank" rel="noreferrer">
        Go to {roundWord(run)} {round}'s app
      </a>
      <Instant
        action={{ do: "restart", round }}
        failure="The app did not restart"
        busy="Restarting…"
        onDone={() => setRestarted(true)}
      >
        Restart the app
      </Instant>
      <ReportProblem round={round} />
      <Action
        label="Close the app"
        title={`Close ${roundWord(run)} ${round}'s app?`}
        submit="Close it and delete its data"
        action={() => {
          setRestarted(false);
          return { do: "close", round };
        }}
      >
        <p>This is a copy for trying out. What you entered in it is deleted. A restart keeps it.</p>
      </Action>
      <span role="status" className="restarted">
        {isRestarted && "It was restarted on the same data. Reload its page."}
      </span>
    </>
  );
}
